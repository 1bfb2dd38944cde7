"""Real libraries go on in a fresh process exactly as the original does."""

import pytest
import replays
from jars import debian_jars
from support import ROOT, Scripts

engine = pytest.mark.engine


def replay(name, folder):
    """What the original and the copy print as their results."""
    outputs = [Scripts(folder).python(replays.__file__, *arguments).stdout for arguments in ([name], [])]
    return [output[output.index("result:") :] for output in outputs]


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("orekit_frames", marks=engine("orekit_jpype")),
        pytest.param("orekit_propagation", marks=engine("orekit_jpype")),
        pytest.param("microrts", marks=engine("gym_microrts")),
        pytest.param("microrts_with_random_bots", marks=engine("gym_microrts")),
        pytest.param("capymoa", marks=engine("capymoa")),
        pytest.param("neuralogic", marks=engine("neuralogic")),
    ],
)
def test_a_copy_goes_on_like_its_original(name, tmp_path):
    original, copy = replay(name, tmp_path)
    assert copy == original


def test_an_slf4j_logger_goes_by_name(tmp_path):
    debian_jars("slf4j-api", "slf4j-jdk14")
    assert replay("slf4j", tmp_path) == ["result: True\n"] * 2


@engine("orekit_jpype")
def test_orekits_data_providers_reach_a_worker(script):
    script.write(
        "data/tai-utc.dat", " 1972 JAN  1 =JD 2441317.5  TAI-UTC=  77.0       S + (MJD - 41317.) X 0.0      S"
    )
    script(
        """
        import multiprocessing, orekit_jpype, cloudpickle_jx
        from support import J

        def leap_seconds():
            return J("org.orekit.time.TimeScalesFactory").getUTC().getBaseOffsets()[0].getOffset().toDouble()

        cloudpickle_jx.install()
        orekit_jpype.initVM()
        manager = J("org.orekit.data.DataContext").getDefault().getDataProvidersManager()
        manager.addProvider(J("org.orekit.data.DirectoryCrawler")(J("java.io.File")("data")))
        with multiprocessing.Pool(1) as pool:
            assert pool.apply(leap_seconds) == 77
        """
    )


@engine("orekit_jpype")
def test_the_orbits_example(tmp_path):
    assert "the same, bit for bit" in Scripts(tmp_path).python(ROOT / "examples/orbits.py").stdout
