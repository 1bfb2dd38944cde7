"""What scripts commonly set in libraries, and a forked worker would find as they left it."""

from __future__ import annotations

import _locale
import contextlib
import copyreg
import gc
import importlib
import logging
import signal
import sys
import warnings
from collections.abc import Iterator
from functools import partial, reduce
from typing import Any, Callable

from cloudpickle_jx.extend import Host, module_origin, when_imported

States = Iterator[Callable[[], Any]]


def once_imported(module: str, function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    """A state that makes no worker import a large library which it does not use."""
    return partial(when_imported, module, partial(function, *arguments))


def forks_by_default() -> bool:
    """Elsewhere each worker has a seed of its own, and a program may count on their draws to differ."""
    return importlib.import_module("multiprocessing").get_all_start_methods()[0] == "fork"


def _is_programs(obj: Any) -> bool:
    return module_origin(str(getattr(obj, "__module__", ""))) in ("script", "program")


class StandardLibrary(Host):
    def inherited_states(self, module: Any) -> States:
        yield from _interpreter()
        yield from _logging()
        yield from _warning_filters()
        for cls, reducer in copyreg.dispatch_table.copy().items():  # type: ignore[attr-defined]
            if _is_programs(cls) or _is_programs(reducer):
                yield partial(copyreg.pickle, cls, reducer)
        yield _drop_signal_handlers
        for number in signal.valid_signals():
            if (handler := signal.getsignal(number)) is signal.SIG_IGN or _is_programs(handler):
                yield partial(signal.signal, number, handler)
        if decimal := sys.modules.get("decimal"):
            yield partial(decimal.setcontext, decimal.getcontext())
        if socket := sys.modules.get("socket"):
            yield partial(socket.setdefaulttimeout, socket.getdefaulttimeout())
        if csv := sys.modules.get("csv"):
            yield partial(csv.field_size_limit, csv.field_size_limit())
            for name in csv.list_dialects():
                keys = (key for key in dir(csv.get_dialect(name)) if not key.startswith("_"))
                options = {key: getattr(csv.get_dialect(name), key) for key in keys}
                yield partial(csv.register_dialect, name, **options)


def _drop_signal_handlers() -> None:
    """Those that the worker's imports have set. The parent may have taken them back since."""
    for number in signal.valid_signals():
        if _is_programs(signal.getsignal(number)):
            signal.signal(number, signal.default_int_handler if number == signal.SIGINT else signal.SIG_DFL)


def _interpreter() -> States:
    yield partial(sys.setrecursionlimit, sys.getrecursionlimit())
    yield gc.enable if gc.isenabled() else gc.disable
    yield partial(gc.set_threshold, *gc.get_threshold())
    yield partial(_locale.setlocale, _locale.LC_ALL, _locale.setlocale(_locale.LC_ALL))
    if hasattr(sys, "get_int_max_str_digits"):
        yield partial(sys.set_int_max_str_digits, sys.get_int_max_str_digits())
    for name in ("stdout", "stderr"):
        # A notebook's stream speaks to its kernel, and cannot be copied.
        if type(stream := getattr(sys, name)).__module__ == "_io" or _is_programs(type(stream)):
            yield partial(setattr, sys, name, stream)


def _logging() -> States:
    yield partial(logging.disable, logging.root.manager.disable)
    yield partial(logging.setLoggerClass, logging.getLoggerClass())
    yield partial(logging.setLogRecordFactory, logging.getLogRecordFactory())
    yield partial(logging.captureWarnings, vars(logging)["_warnings_showwarning"] is not None)
    for level, name in logging._levelToName.items():
        yield partial(logging.addLevelName, level, name)
    for logger in (logging.root, *logging.root.manager.loggerDict.values()):
        if isinstance(logger, logging.Logger):
            # A logger is pickled by its name. Its parts go one by one, so that one can fail alone.
            yield partial(_reset_logger, logger, logger.level, logger.propagate, logger.disabled)
            yield from (partial(logging.Logger.addFilter, logger, each) for each in logger.filters)
            yield from (partial(logging.Logger.addHandler, logger, each) for each in logger.handlers)


def _reset_logger(logger: logging.Logger, level: int, propagate: bool, disabled: bool) -> None:
    logger.setLevel(level)
    logger.propagate, logger.disabled, logger.handlers, logger.filters = propagate, disabled, [], []


def _warning_filters() -> States:
    yield warnings.resetwarnings
    for action, message, category, module, line in reversed(vars(warnings)["filters"]):
        if category.__module__ == "builtins" or _is_programs(category) or "<" in category.__qualname__:
            yield partial(_add_filter, action, message, category, module, line)
        else:
            entry = action, message, category.__qualname__, module, line
            yield once_imported(category.__module__, _add_filter, *entry)


def _add_filter(action: str, message: Any, category: Any, module: Any, line: int, home: Any = None) -> None:
    """With `home`, the category is given by its name in that module."""
    if home is not None:
        category = reduce(lambda holder, name: getattr(holder, name, None), category.split("."), home)
    if category is not None:
        warnings._add_filter(action, message, category, module, line, append=False)  # type: ignore[attr-defined]


class Pandas(Host):
    def inherited_states(self, pandas: Any) -> States:
        config = pandas._config.config
        for name, option in list(config._registered_options.items()):
            value = reduce(dict.get, name.split("."), config._global_config)
            if value is not option.defval:
                yield once_imported("pandas", _set_pandas_option, name, value)


def _set_pandas_option(name: str, value: Any, pandas: Any) -> None:
    # Some other library may have registered it, and it may be deprecated.
    with contextlib.suppress(KeyError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        pandas.set_option(name, value)


class Matplotlib(Host):
    def inherited_states(self, matplotlib: Any) -> States:
        # As a dict, since reading "backend" would choose one.
        defaults = dict(dict.items(matplotlib.rcParamsOrig))
        for name, value in dict.items(matplotlib.rcParams):
            if value is not defaults.get(name) and type(value) is not object:
                yield once_imported("matplotlib", _set_matplotlib_option, name, value)


def _set_matplotlib_option(name: str, value: Any, matplotlib: Any) -> None:
    dict.__setitem__(matplotlib.rcParams, name, value)


class Numpy(Host):
    def inherited_states(self, numpy: Any) -> States:
        yield once_imported("numpy", _set_numpy_options, numpy.geterr(), numpy.get_printoptions())
        if "numpy.random" in sys.modules and forks_by_default():
            state = numpy.random.get_state(legacy=False)
            if state["bit_generator"] == "MT19937":
                state["state"]["key"] = state["state"]["key"].tolist()
                yield once_imported("numpy.random", _set_numpy_seed, state)


def _set_numpy_options(errors: dict[str, str], printing: dict[str, Any], numpy: Any) -> None:
    numpy.seterr(**errors)
    numpy.set_printoptions(**printing)


def _set_numpy_seed(state: dict[str, Any], random: Any) -> None:
    random.set_state(state)
