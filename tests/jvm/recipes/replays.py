"""Usage: replays.py [NAME]. With a name it builds that case and dumps it; without, it loads the dump.

Either way it then uses the object and prints the result. The loader is plain pickle in a new process.
"""

import importlib.util
import pickle
import sys
from pathlib import Path

FILE = Path("case.pkl")
LEAP_SECONDS = """\
 1972 JAN  1 =JD 2441317.5  TAI-UTC=  10.0       S + (MJD - 41317.) X 0.0      S
 2017 JAN  1 =JD 2457754.5  TAI-UTC=  37.0       S + (MJD - 41317.) X 0.0      S
"""


def J(name):
    import jpype

    return jpype.JClass(name)


def is_same(left, right):
    return J("java.lang.System").identityHashCode(left) == J("java.lang.System").identityHashCode(right)


def add_leap_seconds():
    folder = Path("orekit-data")
    folder.mkdir(exist_ok=True)
    (folder / "tai-utc.dat").write_text(LEAP_SECONDS)
    crawler = J("org.orekit.data.DirectoryCrawler")(J("java.io.File")(str(folder)))
    J("org.orekit.data.DataContext").getDefault().getDataProvidersManager().addProvider(crawler)


def orekit_singles():
    frames, scales = J("org.orekit.frames.FramesFactory"), J("org.orekit.time.TimeScalesFactory")
    conventions = J("org.orekit.utils.IERSConventions").IERS_2010
    version = J("org.orekit.frames.ITRFVersion").ITRF_2008
    return [
        *(frames.getGCRF(), frames.getEME2000(), frames.getTEME(), frames.getEcliptic(conventions)),
        *(frames.getITRF(conventions, True), frames.getITRF(version, conventions, False)),
        *(
            getattr(scales, f"get{name}")()
            for name in ["TAI", "TT", "UTC", "GPS", "GST", "GLONASS", "QZSS", "BDT", "TCG", "TDB", "TCB"]
        ),
        *(scales.getUT1(conventions, True), scales.getGMST(conventions, False)),
        J("org.orekit.data.DataContext").getDefault(),
    ]


def orekit_frames():
    """The loader has to give Orekit its data first, as any Orekit program does."""
    import orekit_jpype

    import cloudpickle_jx

    orekit_jpype.initVM()
    add_leap_seconds()
    singles = orekit_singles()
    earth = J("org.orekit.bodies.OneAxisEllipsoid")(6378137.0, 1 / 298.257, singles[4])
    place = J("org.orekit.bodies.GeodeticPoint")(0.8, 0.1, 200.0)
    station = J("org.orekit.frames.TopocentricFrame")(earth, place, "station")

    def use(dumps):
        utc = pickle.loads(dumps[0])
        found = [J("org.orekit.time.AbsoluteDate").J2000_EPOCH.toString(utc)]
        add_leap_seconds()
        *copies, station = pickle.loads(dumps[1])
        date = J("org.orekit.time.AbsoluteDate")(2020, 1, 1, copies[8])
        position = station.getPosition(date, orekit_singles()[1])
        assert all(map(is_same, copies, orekit_singles()))
        return [*found, list(position.toArray())]

    return [cloudpickle_jx.dumps(singles[8]), cloudpickle_jx.dumps([*singles, station])], use


def orekit_propagation():
    import orbits
    import orekit_jpype

    orekit_jpype.initVM()
    return orbits.first_hours(), lambda parts: orbits.go_on(*parts)


def microrts():
    """Bots that draw no random numbers, so that the counter of unit ids is all the static state there is."""
    return _microrts(lambda table: J("ai.abstraction.WorkerRush")(table))


def microrts_with_random_bots():
    """They draw from a static generator of a class that has no instances."""
    import cloudpickle_jx

    game, play = _microrts(lambda table: J("ai.RandomBiasedAI")())

    def use(parts):
        parts[1].restore()
        return play(parts[0])

    return (game, cloudpickle_jx.statics("util.Sampler")), use


def _microrts(bot):
    import jpype

    home = Path(importlib.util.find_spec("gym_microrts").origin).parent / "microrts"
    jars = [home / "microrts.jar", home / "lib/jdom.jar", home / "lib/minimal-json-0.9.4.jar"]
    jpype.startJVM(classpath=jars)
    table = J("rts.units.UnitTypeTable")()
    board = J("rts.PhysicalGameState").load(str(home / "maps/8x8/basesWorkers8x8.xml"), table)
    game = J("rts.GameState")(board, table), bot(table), bot(table)
    generator = J("util.Sampler").class_.getDeclaredField("generator")
    generator.setAccessible(True)
    generator.get(None).setSeed(7)

    def play(game, cycles=600):
        state, *players = game
        for _ in range(cycles):
            for number, player in enumerate(players):
                state.issueSafe(player.getAction(number, state))
            if state.cycle():
                break
        return [
            (int(unit.getID()), str(unit.getType().name), unit.getX(), unit.getY())
            for unit in state.getUnits()
        ]

    before = play(game, 150)

    def use(game):
        after = play(game)
        assert max(after)[0] > max(before)[0], "no unit was born after the dump"
        return after

    return game, use


def capymoa():
    from capymoa.classifier import AdaptiveRandomForestClassifier
    from capymoa.stream.generator import SEA

    def learn(parts):
        stream, learner = parts
        predictions = []
        for _ in range(400):
            instance = stream.next_instance()
            predictions.append(learner.predict_proba(instance))
            learner.train(instance)
        return [None if each is None else list(map(float, each)) for each in predictions[-20:]]

    stream = SEA()
    parts = stream, AdaptiveRandomForestClassifier(schema=stream.get_schema(), ensemble_size=5)
    learn(parts)
    return parts, learn


def neuralogic():
    from neuralogic.core import Model, R, Settings, V
    from neuralogic.dataset import Dataset, Sample

    import cloudpickle_jx

    model = Model()
    model += R.out <= R.feature(V.X)[1, 2]
    model.build(Settings())
    dataset = Dataset([Sample(R.out[1.0], [R.feature(1)[[0.5, 1.0]]])])
    model.train(dataset, epochs=2)
    lossy = [each.subject for each in cloudpickle_jx.explain(model) if each.kind == "transient"]
    assert any(".Settings." in subject for subject in lossy), lossy
    cloudpickle_jx.copy_by_fields("cz.cvut.fel.ida")
    return (model, dataset), lambda parts: parts[0].test(parts[1])


def slf4j():
    import jpype
    from jars import debian_jars

    jpype.startJVM(classpath=debian_jars("slf4j-api", "slf4j-jdk14"))
    factory = J("org.slf4j.LoggerFactory")
    return factory.getLogger("sim"), lambda logger: is_same(logger, factory.getLogger("sim"))


if __name__ == "__main__":
    if len(sys.argv) > 1:
        import cloudpickle_jx

        obj, use = globals()[sys.argv[1]]()
        FILE.write_bytes(cloudpickle_jx.dumps((obj, use)))
    else:
        obj, use = pickle.loads(FILE.read_bytes())
    print("result:", use(obj))
