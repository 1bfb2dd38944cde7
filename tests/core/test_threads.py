"""Dumps and loads on several threads at once, from a process's first on."""

import pytest

# The collector's callback and the short interval make threads take turns wherever they can.
RACING = """
import gc, warnings
from concurrent.futures import ThreadPoolExecutor
import cloudpickle_jx as jx

gc.callbacks.append(lambda phase, info: None)
sys.setswitchinterval(1e-5)

def race(task, items):
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(task, items))

def function_in_a_file_of_its_own(n):
    file = Path(f"cell{n}.py")
    file.write_text("".join(f"def f{i}(x):\\n    return [x + {n} + {i}]\\n" for i in range(100)))
    names = {"__name__": "__main__"}
    exec(compile(file.read_text(), str(file), "exec"), names)
    return names["f3"]
"""


@pytest.mark.parametrize("collecting", [True, False])
def test_threads_that_read_source_leave_the_filters_and_the_collector_as_they_were(script, collecting):
    script(
        RACING,
        f"""
        gc.enable() if {collecting} else gc.disable()
        filters = list(warnings.filters)
        streams = race(jx.dumps, [function_in_a_file_of_its_own(n) for n in range(32)])
        assert [pickle.loads(stream)(1) for stream in streams] == [[n + 4] for n in range(32)]
        assert all(f"x + {{n}} + 3".encode() in stream for n, stream in enumerate(streams))
        assert warnings.filters == filters and gc.isenabled() == {collecting}
        """,
    )


def test_a_warning_that_was_shown_once_is_not_shown_again_after_a_dump(script):
    done = script(
        RACING,
        """
        for n in range(3):
            warnings.warn("take care")
            jx.dumps(function_in_a_file_of_its_own(n))
        """,
    )
    assert done.stderr.count("UserWarning: take care") == 1


def test_threads_that_pickle_the_first_instances_of_a_class(script):
    # Pickle adds __slotnames__ to a class with its first instance, while another thread is reading the class.
    script(
        RACING,
        """
        def instance(n):
            methods = {f"method{i}": len for i in range(300)}
            return type(f"Made{n}", (), {"__slots__": ("n",), "__module__": "__main__", **methods})()

        for n in range(100):
            obj = instance(n)
            obj.n = n
            for stream in race(jx.dumps, [type(obj)] * 3 + [obj]):
                assert pickle.loads(stream).method299 is len
        """,
    )


def test_a_sentinel_keeps_its_identity_though_a_dump_ran_while_its_module_was_imported(script):
    script.write("markers.py", "import __main__\n__main__.dump_meanwhile()\nMISSING = object()\n")
    script(
        RACING,
        """
        def dump_meanwhile():
            race(jx.dumps, [object()])

        pickle.loads(jx.dumps(object())), dump_meanwhile()
        import markers
        assert pickle.loads(jx.dumps(markers.MISSING)) is markers.MISSING
        """,
    )


def test_install_while_another_thread_imports_a_library(script):
    script.write("engine.py", "import __main__\n__main__.pause()\ndef send(): return 'stock'\n")
    script(
        RACING,
        """
        import threading, time
        from cloudpickle_jx import extend

        reached = threading.Event()

        def pause():
            reached.set()
            time.sleep(0.5)

        class Engine(extend.Host):
            def install(self, module, patches):
                patches.wrap(module, "send", lambda send: "patched")

        extend.register_host("engine", Engine())
        importer = threading.Thread(target=__import__, args=["engine"])
        importer.start()
        reached.wait()
        jx.install()
        importer.join()
        assert sys.modules["engine"].send() == "patched"
        """,
    )


def test_no_python_code_runs_as_a_load_replaces_a_method(script):
    # Up to Python 3.12, a thread that took its turn just then would call the freed method and crash.
    script(
        """
        import cloudpickle_jx as jx
        class Model:
            def predict(self):
                return 1
        Path("model").write_bytes(jx.dumps(Model))
        """
    )
    script(
        """
        import gc, weakref, cloudpickle_jx as jx
        Model = jx.loads(Path("model").read_bytes())
        jx.dumps(Model), gc.collect(), gc.disable()
        code, events = weakref.ref(Model.predict.__code__), []
        sys.setprofile(lambda frame, event, argument: events.append(event))
        Model.predict = None
        sys.setprofile(None)
        assert code() is None and "call" not in events
        """
    )
