"""The only user of cloudpickle's private names.

Streams name cloudpickle's own loaders wherever they suffice, so that a worker which has only
cloudpickle can read them. Ray carries a private copy of the module, hence a class.
"""

from __future__ import annotations

import operator
from types import ModuleType
from typing import TYPE_CHECKING, Any

import cloudpickle.cloudpickle

FUNCTION_MAKER = "_make_function"
MAKER_PREFIX = "_make_skeleton_"
CLASS_MAKER, ENUM_MAKER = f"{MAKER_PREFIX}class", f"{MAKER_PREFIX}enum"
CLASS_FILLER = "_class_setstate"
#: cloudpickle's own streams get the class of code objects from it.
TYPE_FINDER = "_builtin_type"
#: Where the makers' arguments hold the class's tracking id.
TRACKING_ID_POSITION = -2

#: Keys of the state that fill_function takes.
SUBMODULES_KEY = "_cloudpickle_submodules"
#: Key of the state that fill_class takes, for the virtual subclasses of an ABC.
ABC_REGISTRY_KEY = "_abc_impl"

NAMES = {
    "make_function": FUNCTION_MAKER,
    "fill_function": "_function_setstate",
    "find_type": TYPE_FINDER,
    "make_cell": "_make_empty_cell",
    "make_class": CLASS_MAKER,
    "make_enum": ENUM_MAKER,
    "fill_class": CLASS_FILLER,
    "import_module": "subimport",
    "make_module": "dynamic_subimport",
    "reduce_static_type": "_class_reduce",
    "find_name": "_lookup_module_and_qualname",
    "is_registered_by_value": "_is_registered_pickle_by_value",
    "by_value_modules": "_PICKLE_BY_VALUE_MODULES",
    "tracking_id": "_get_or_create_tracker_id",
    "track": "_lookup_class_or_track",
    "tracked_by_id": "_DYNAMIC_CLASS_TRACKER_BY_ID",
    "tracked_by_class": "_DYNAMIC_CLASS_TRACKER_BY_CLASS",
}


class Upstream:
    """One copy of cloudpickle, under our names for its parts."""

    def __init__(self, module: ModuleType) -> None:
        self.module, self.namespace = module, vars(module)
        #: Type to reducer, for the types that cloudpickle adds to pickle.
        self.reducers: dict[type, Any] = module.Pickler.dispatch_table.maps[0]

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def is_stock(self, reducer: object) -> bool:
        return getattr(reducer, "__module__", None) == self.module.__name__


# Properties, because install() replaces some of these after an Upstream has been made.
for _ours, _theirs in NAMES.items():
    setattr(Upstream, _ours, property(operator.attrgetter(f"module.{_theirs}")))


def is_compatible(module: ModuleType) -> bool:
    return all(hasattr(module, name) for name in NAMES.values())


CLOUDPICKLE = Upstream(cloudpickle.cloudpickle)
#: Taken now, because install() points cloudpickle's own name for it at our subclass.
CloudPickler: Any = cloudpickle.cloudpickle.Pickler
