"""What a pickle needs."""

from __future__ import annotations

import dataclasses
from typing import Any


@dataclasses.dataclass
class Report:
    backend: str = "cloudpickle"
    protocol: int = 0
    format_version: int | None = None
    pickles: int = 0
    #: For a zip archive: where its pickles lie.
    members: list[str] = dataclasses.field(default_factory=list)
    #: Module to the names that are taken from it.
    python: dict[str, set[str]] = dataclasses.field(default_factory=dict)
    java_classes: set[str] = dataclasses.field(default_factory=set)
    #: By the registered package or class: the classes that travel by value.
    embedded: dict[str, set[str]] = dataclasses.field(default_factory=dict)
    classpath: dict[str, None] = dataclasses.field(default_factory=dict)
    jvm_options: dict[str, None] = dataclasses.field(default_factory=dict)
    total_bytes: int = 0
    pickle_bytes: int = 0
    #: The part of those that is Java's.
    java_bytes: int = 0
    #: What follows the last pickle, as raw arrays do in some of joblib's and torch's files.
    trailing_bytes: int = 0
    out_of_band_buffers: int = 0
    persistent_ids: int = 0

    def as_json(self) -> dict[str, Any]:
        return {
            "backend": self.backend,
            "protocol": self.protocol,
            "format_version": self.format_version,
            "pickles": self.pickles,
            "members": self.members,
            "python_modules": sorted(self.python),
            "python_names": sorted(
                f"{module}.{name}" for module, names in self.python.items() for name in names
            ),
            "java_classes": sorted(self.java_classes),
            "embedded_java": sorted(self.embedded),
            "embedded_java_classes": sorted(set().union(*self.embedded.values())),
            "classpath": list(self.classpath),
            "jvm_options": list(self.jvm_options),
            "out_of_band_buffers": self.out_of_band_buffers,
            "persistent_ids": self.persistent_ids,
            "sizes": {
                "total": self.total_bytes,
                "python": self.pickle_bytes - self.java_bytes,
                "java": self.java_bytes,
                "trailing": self.trailing_bytes,
            },
        }
