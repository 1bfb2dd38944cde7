# The package's public names, a line each. Type checkers read this file, and so does __init__.py, which
# imports a name at its first use.

from cloudpickle import DEFAULT_PROTOCOL as DEFAULT_PROTOCOL

from . import errors as errors
from . import extend as extend
from . import format as format
from . import json as json
from . import testing as testing
from ._core.carrier import Carrier as Carrier
from ._core.pickler import CloudPickler as CloudPickler
from ._core.pickler import Pickler as Pickler
from ._core.pickler import dump as dump
from ._core.pickler import dumps as dumps
from ._core.registry import Backend as Backend
from ._core.registry import backends as backends
from ._core.registry import register_backend as register_backend
from ._core.tracing.explanation import explain as explain
from ._core.tracing.findings import Explanation as Explanation
from ._core.tracing.findings import Finding as Finding
from ._core.unpickler import Unpickler as Unpickler
from ._core.unpickler import load as load
from ._core.unpickler import loads as loads
from ._fingerprint import fingerprint as fingerprint
from ._install.installation import install as install
from ._install.installation import uninstall as uninstall
from ._jvm.by_fields import copy_by_fields as copy_by_fields
from ._jvm.embedded.by_value import list_registry_pickle_by_value as list_registry_pickle_by_value
from ._jvm.embedded.by_value import register_pickle_by_value as register_pickle_by_value
from ._jvm.embedded.by_value import unregister_pickle_by_value as unregister_pickle_by_value
from ._jvm.left_out import copy_without as copy_without
from ._jvm.migrations import migrate as migrate
from ._jvm.process.settings import configure_jvm as configure_jvm
from ._jvm.statics import StaticState as StaticState
from ._jvm.statics import statics as statics
from ._jvm.tree_search import Snapshot as Snapshot
from ._jvm.tree_search import copier as copier
from ._jvm.tree_search import snapshot as snapshot
from .errors import BackendError as BackendError
from .errors import RefusedError as RefusedError
from .errors import StaticStateWarning as StaticStateWarning

__version__: str
