"""Large graphs, memory and leaks. Speed is the benchmark's business."""

import pytest

JVM = "import jpype, cloudpickle_jx as jx\nfrom support import J, start_jvm\nstart_jvm({!r})"


@pytest.mark.large
@pytest.mark.parametrize(("count", "size"), [(45_000, 50_000), (2, 1_200_000_000)], ids=["records", "arrays"])
def test_a_java_graph_above_two_gibibytes(script, count, size):
    script(
        JVM.format("-Xmx7g"),
        f"""
        data = jx.dumps(J("zoo.Tools").blocks({count}, {size}))
        assert len(data) > 2**31
        got = pickle.loads(data)
        assert len(got) == {count} and all(got[n][-1] == n % 128 for n in (0, 1, {count} // 256 * 256))
        """,
        timeout=240,
    )


@pytest.mark.parametrize("beside", ["None", "J('zoo.Plain').Box(1)"])
def test_a_large_numpy_array_goes_to_a_file_without_a_copy(script, beside):
    script(
        JVM.format("-Xmx200m"),
        f"""
        import tracemalloc, numpy as np
        obj = [np.arange(5_000_000), {beside}]
        tracemalloc.start()
        with open("a.pkl", "wb") as file: jx.dump(obj, file)
        assert tracemalloc.get_traced_memory()[1] < obj[0].nbytes / 10
        assert jx.load(open("a.pkl", "rb"))[0][-1] == 4_999_999
        """,
    )


@pytest.mark.large
def test_a_hundred_thousand_round_trips_leak_on_neither_heap(script):
    script(
        JVM.format("-Xmx200m"),
        """
        import gc, time
        class Env: pass
        plain, held = Env(), Env()
        plain.game, held.bus = J("orchard.Orchard")(2), J("zoo.Plain").Bus()
        held.bus.listeners.add(J("zoo.Plain$Listener") @ (lambda value: None))
        def used_after(trips):
            for trip in range(trips): jx.loads(jx.dumps(plain.game if trip % 20 else [plain, held]))
            for _ in range(3):
                gc.collect(); J("zoo.Tools").usedHeap(); time.sleep(0.2)
            return sys.getallocatedblocks(), J("zoo.Tools").usedHeap()
        before, after = used_after(3_000), used_after(100_000)
        assert after[0] - before[0] < 2_000 and after[1] - before[1] < 2_000_000, (before, after)
        """,
        timeout=240,
    )
