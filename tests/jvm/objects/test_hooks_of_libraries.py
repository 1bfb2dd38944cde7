"""Real libraries whose hooks force a value, throw, or leave a wrapper empty."""

from jars import debian_jars

START = """
import jpype, pytest, cloudpickle_jx as jx
from support import J, round_trip
jpype.startJVM(classpath=%r)
"""


def test_kotlins_lazies_are_not_forced(script):
    script(
        START % debian_jars("kotlin-stdlib"),
        """
        for mode in J("kotlin.LazyThreadSafetyMode").values():
            scores = [1]
            lazy = J("kotlin.LazyKt").lazy(mode, scores.__len__)
            jx.explain(lazy), jx.fingerprint(lazy)
            twin, its_scores = round_trip((lazy, scores))
            assert not lazy.isInitialized() and not twin.isInitialized()
            its_scores.append(2)
            assert (twin.getValue(), lazy.getValue(), round_trip(twin).isInitialized()) == (2, 1, True)
        """,
    )


def test_a_hook_that_throws_is_refused_with_its_cure_and_a_wrapper_is_no_table(script):
    script(
        START % debian_jars("commons-math3", "trove-3"),
        r"""
        import re, cloudpickle_jx
        integrator = J("org.apache.commons.math3.ode.nonstiff.GillIntegrator")(0.5)
        with pytest.raises(jx.RefusedError, match="NullPointerException") as caught:
            jx.dumps(integrator)
        (cure,) = re.findall(r"cloudpickle_jx.copy_by_fields\(.*?\)", str(caught.value))
        assert cure in jx.explain(integrator).refusals[0].reason
        exec(cure)
        assert round_trip(integrator).getName() == "Gill"

        decorator = J("gnu.trove.decorator.TIntIntMapDecorator")
        assert round_trip(decorator()).getMap() is None
        assert str(round_trip(decorator(J("gnu.trove.map.hash.TIntIntHashMap")([1], [2])))) == "{1=2}"
        """,
    )
