"""What a parent with no JVM receives of the errors that led to a worker's error."""

import multiprocessing
import sys

import cloudpickle_jx


class Unloadable(Exception):
    def __reduce__(self):
        return int, ("never loads",)


def java_error():
    import jpype

    jpype.startJVM()
    return jpype.JClass("java.lang.IllegalStateException")("from Java")


def error_after(make_cause, suppress=False):
    try:
        try:
            raise make_cause()
        except Exception as cause:
            raise ValueError("the error itself") from None if suppress else cause
    except ValueError as error:
        return error


def secret():
    return KeyError("hunter2")


if __name__ == "__main__":
    cloudpickle_jx.install()
    with multiprocessing.Pool(1) as pool:
        cases = [(secret,), (secret, True), (Unloadable,), (java_error,)]
        errors = kept, suppressed, unloadable, foreign = pool.starmap(error_after, cases, 1)
    assert all(type(error) is ValueError and str(error) == "the error itself" for error in errors)
    assert type(kept.__cause__) is KeyError and kept.__context__ is kept.__cause__
    assert suppressed.__context__ is None and suppressed.__cause__ is None
    assert "Unloadable" in str(unloadable.__cause__) and "from Java" in str(foreign.__cause__)
    assert "jpype" not in sys.modules or not sys.modules["jpype"].isJVMStarted()
