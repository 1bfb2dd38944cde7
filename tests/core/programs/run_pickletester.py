"""Runs CPython's tests of pickle on us and on cloudpickle. With the argument `jvm`, while a JVM runs."""

import io
import pickle
import sys
import unittest

import cloudpickle
from support import start_jvm

import cloudpickle_jx as jx


def pickletester_failures(module, unpickler):
    from test import pickletester

    class Pair:
        pickler = pickler_class = module.Pickler

        def dumps(self, obj, protocol=None, **options):
            if "fix_imports" in options:
                raise unittest.SkipTest("cloudpickle has no such option")
            file = io.BytesIO()
            self.pickler(file, protocol, **options).dump(obj)
            return file.getvalue()

        def loads(self, data, **options):
            return self.unpickler(io.BytesIO(data), **options).load()

        def get_dispatch_table(self):
            return pickle.dispatch_table.copy()

    Pair.unpickler = Pair.unpickler_class = unpickler
    Pair.bad_stack_errors = Pair.truncated_errors = (pickle.UnpicklingError,)
    Pair.truncated_data_error = Pair.size_overflow_error = (pickle.UnpicklingError, "")

    class Functions(Pair):
        dump, dumps, load, loads = map(staticmethod, (module.dump, module.dumps, module.load, module.loads))
        Pickler, Unpickler = module.Pickler, unpickler

    class Persistent(Pair):
        def dumps(test, obj, protocol=None):
            test.pickler = type(
                "P", (module.Pickler,), {"persistent_id": lambda _, obj: test.persistent_id(obj)}
            )
            return super().dumps(obj, protocol)

        def loads(test, data):
            test.unpickler = type(
                "U", (unpickler,), {"persistent_load": lambda _, pid: test.persistent_load(pid)}
            )
            return super().loads(data)

    Pair.pickler_class = module.Pickler
    suites = {
        "AbstractPickleTests": Pair,
        "AbstractUnpickleTests": Pair,
        "AbstractPicklingErrorTests": Pair,
        "AbstractPicklerUnpicklerObjectTests": Pair,
        "AbstractDispatchTableTests": Pair,
        "AbstractPickleModuleTests": Functions,
        "AbstractPersistentPicklerTests": Persistent,
        "AbstractIdentityPersistentPicklerTests": Persistent,
    }
    result = unittest.TestResult()
    for name, mixin in suites.items():
        if hasattr(pickletester, name):
            case = type(name, (mixin, getattr(pickletester, name), unittest.TestCase), {})
            unittest.defaultTestLoader.loadTestsFromTestCase(case).run(result)
    failures = {getattr(test, "test_case", test).id(): text for test, text in result.failures + result.errors}
    return result.testsRun, failures


if "jvm" in sys.argv:
    start_jvm()
ran, ours = pickletester_failures(jx, jx.Unpickler)
_, theirs = pickletester_failures(cloudpickle, pickle.Unpickler)
assert ran > 150 and len(theirs) < 30, (ran, list(theirs))
assert not ours.keys() - theirs.keys(), "\n".join(ours[name] for name in ours.keys() - theirs.keys())
