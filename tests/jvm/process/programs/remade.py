"""Java objects that cannot be pickled: the worker's import makes both, and one as the parent has it."""

import multiprocessing

import jpype
from support import J, start_jvm

import cloudpickle_jx

start_jvm()
untouched, changed = (J("zoo.Plain").Box(jpype.JObject[:]([J("java.lang.Thread")(), "a"])) for _ in range(2))


def read():
    try:
        return str(untouched.value[1]), str(changed.value[1])
    except cloudpickle_jx.RefusedError as error:
        return str(untouched.value[1]), error.path


if __name__ == "__main__":
    cloudpickle_jx.install()
    changed.value[1] = "b"
    with multiprocessing.Pool(1) as pool:
        text, path = pool.apply(read)
    assert text == "a" and path.startswith("__main__.changed"), path
