"""What scripts commonly set in libraries, and a forked worker would find as they left it."""

from __future__ import annotations

import _locale
import contextlib
import functools
import gc
import sys
import warnings
from collections.abc import Iterator
from typing import Any, Callable

from cloudpickle_jx.extend import Host, module_origin, when_imported

States = Iterator[Callable[[], Any]]


def once_imported(module: str, function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    """A state that makes no worker import a large library which it does not use."""
    return functools.partial(when_imported, module, functools.partial(function, *arguments))


def forks_by_default() -> bool:
    """Elsewhere each worker has a seed of its own, and a program may count on their draws to differ."""
    import multiprocessing

    return multiprocessing.get_all_start_methods()[0] == "fork"


def _is_programs(obj: Any) -> bool:
    return module_origin(str(getattr(obj, "__module__", ""))) in ("script", "program")


class Logging(Host):
    def inherited_states(self, logging: Any) -> States:
        yield functools.partial(logging.disable, logging.root.manager.disable)
        yield functools.partial(logging.setLoggerClass, logging.getLoggerClass())
        yield functools.partial(logging.setLogRecordFactory, logging.getLogRecordFactory())
        yield functools.partial(logging.captureWarnings, logging._warnings_showwarning is not None)
        for level, name in logging._levelToName.items():
            yield functools.partial(logging.addLevelName, level, name)
        for logger in (logging.root, *logging.root.manager.loggerDict.values()):
            if isinstance(logger, logging.Logger):
                yield functools.partial(
                    _set_logger, logger.name, logger.level, logger.propagate, logger.disabled
                )
                for each in logger.filters:
                    yield functools.partial(_add, logger.name, "addFilter", each)
                for each in logger.handlers:
                    yield functools.partial(_add, logger.name, "addHandler", each)


def _set_logger(name: str, level: int, propagate: bool, disabled: bool) -> None:
    import logging

    logger = logging.getLogger(name)
    logger.setLevel(level)
    logger.propagate, logger.disabled, logger.handlers, logger.filters = propagate, disabled, [], []


def _add(logger: str, method: str, part: Any) -> None:
    getattr(sys.modules["logging"].getLogger(logger), method)(part)


class Warnings(Host):
    def inherited_states(self, warnings: Any) -> States:
        yield warnings.resetwarnings
        for action, message, category, module, line in reversed(warnings.filters):
            name = category.__module__
            if name == "builtins" or _is_programs(category) or "<" in category.__qualname__:
                yield functools.partial(_add_filter, action, message, category, module, line)
            else:
                yield once_imported(
                    name, _add_named_filter, action, message, category.__qualname__, module, line
                )


def _add_filter(*entry: Any) -> None:
    private: Any = warnings
    private._add_filter(*entry, append=False)


def _add_named_filter(action: str, message: Any, name: str, module: Any, line: int, library: Any) -> None:
    category = functools.reduce(lambda holder, part: getattr(holder, part, None), name.split("."), library)
    if category is not None:
        _add_filter(action, message, category, module, line)


class Copyreg(Host):
    def inherited_states(self, copyreg: Any) -> States:
        for cls, reducer in copyreg.dispatch_table.copy().items():
            if _is_programs(cls) or _is_programs(reducer):
                yield functools.partial(copyreg.pickle, cls, reducer)


class Interpreter(Host):
    def inherited_states(self, module: Any) -> States:
        yield functools.partial(sys.setrecursionlimit, sys.getrecursionlimit())
        yield gc.enable if gc.isenabled() else gc.disable
        yield functools.partial(gc.set_threshold, *gc.get_threshold())
        yield functools.partial(_locale.setlocale, _locale.LC_ALL, _locale.setlocale(_locale.LC_ALL))
        if hasattr(sys, "get_int_max_str_digits"):
            yield functools.partial(sys.set_int_max_str_digits, sys.get_int_max_str_digits())
        for name in ("stdout", "stderr"):
            stream = getattr(sys, name)
            # A notebook's stream speaks to its kernel, and cannot be copied.
            if type(stream).__module__ == "_io" or _is_programs(type(stream)):
                yield functools.partial(_set_stream, name, stream)


def _set_stream(name: str, stream: Any) -> None:
    setattr(sys, name, stream)


class Signal(Host):
    def inherited_states(self, signal: Any) -> States:
        for number in signal.valid_signals():
            handler = signal.getsignal(number)
            if handler is signal.SIG_IGN or _is_programs(handler):
                yield functools.partial(signal.signal, number, handler)


class Decimal(Host):
    def inherited_states(self, decimal: Any) -> States:
        yield functools.partial(decimal.setcontext, decimal.getcontext())


class Csv(Host):
    def inherited_states(self, csv: Any) -> States:
        yield functools.partial(csv.field_size_limit, csv.field_size_limit())
        for name in csv.list_dialects():
            dialect = csv.get_dialect(name)
            options = {key: getattr(dialect, key) for key in dir(dialect) if not key.startswith("_")}
            yield functools.partial(csv.register_dialect, name, **options)


class Socket(Host):
    def inherited_states(self, socket: Any) -> States:
        yield functools.partial(socket.setdefaulttimeout, socket.getdefaulttimeout())


class Pandas(Host):
    def inherited_states(self, pandas: Any) -> States:
        config = pandas._config.config
        for name, option in list(config._registered_options.items()):
            value = functools.reduce(dict.get, name.split("."), config._global_config)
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
