"""`copy_by_fields`: the user's way to overrule a Serializable class's contract."""

from __future__ import annotations

from typing import Any

from cloudpickle_jx._jvm import declarations
from cloudpickle_jx._jvm.targets import resolve


def copy_by_fields(*targets: Any) -> None:
    """From now on, copies all the fields that these Java classes declare, and runs none of their hooks.

    It is for Serializable classes with transient fields that nothing rebuilds. Each target is a class
    or a package, or the name of one, which may be given before the JVM starts. A package includes its
    subpackages. Loading needs no such call.
    """
    names = [resolve(each, "copy_by_fields", takes_packages=True)[0] for each in targets]
    declarations.declare(*map(ByFields, names))


class ByFields(declarations.Declaration):
    def tell(self, java: Any) -> None:
        java.Policy.ignoreContracts(self.name)
        java.Codecs.forgetAll()
