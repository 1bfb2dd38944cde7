"""migrate(), and the error that lists how classes have changed."""

import re

import pytest
from support import TESTS, Scripts, run_command

from cloudpickle_jx import format

GOLDEN = TESTS / "golden"
HEAD = "import java.io.*; import java.util.*;"
HOOKS = """
    private void writeObject(ObjectOutputStream out) throws IOException { out.defaultWriteObject(); out.writeInt(5); }
    private void readObject(ObjectInputStream in) throws Exception { in.defaultReadObject(); extra = in.readInt(); }"""
SHOP = """
class Shop {
  public enum Speed { SLOW, QUICK }
  public static class Base { public int serial = 7, stays = 1; }
  public static class Job extends Base {
    public int work = 4, old = 2, pulled = 6; public char grade = 'A'; public float share = 0.5f;
    public Speed speed = Speed.QUICK; public String label = "job";
    public ArrayList<String> log = new ArrayList<>(List.of("made"));
    public EnumMap<Speed, Integer> costs = new EnumMap<>(Map.of(Speed.QUICK, 2));
    public EnumSet<Speed> speeds = EnumSet.of(Speed.QUICK);
  }
  public static class Saved implements Serializable { public int count = 3; public transient int extra; %s }
  public static class Promoted { public int count = 3; }
  public static class Huge { public long count = (1L << 53) + 1; }
  public static class Grid { public int[] cells = {1, -2}, same = cells, large = new int[100_000]; public Integer best = 3, none; }
  public static class Plan implements Serializable { static final long serialVersionUID = 1; public int work = 4; }
  public static class Reused { public int size = 3; }
  public record Price(int cents, String unit) implements Serializable {}
  public record Spot(int x) {}
}
class Depot {
  public static class Crate { public Crate[][] inside = {{this}}; public Class<?> kind = Crate[].class; }
  public Crate crate = new Crate();
  public Object forklifts = new ArrayList<>(List.of(new Forklift(this), new Forklift[] {new Forklift(this)}));
  public Forklift spare = new Forklift(this);
}
class Forklift {
  enum Fuel { GAS }
  static int made;
  int number = ++made; Depot home; Fuel fuel = Fuel.GAS;
  Forklift(Depot home) { this.home = home; }
}"""
SHOP_TODAY = """
class Shop {
  public enum Speed { FAST, NEW, SLOW }
  public static class Base { public long id; public int stays, pulled; }
  public static class Job extends Base {
    public long effort; public int grade; public double share; public float rate; public Integer limit;
    public Speed speed, usual; public int label; public List<String> log, notes;
    public EnumMap<Speed, Integer> costs; public EnumSet<Speed> speeds;
  }
  public static class Saved implements Serializable { public long total; public String tag; public transient int extra; %s }
  public static class Promoted implements Serializable { public int count; }
  public static class Huge { public double count; }
  public static class Grid { public long[] cells, same; public double[] large; public Long best, none; }
  public static class Plan implements Serializable { static final long serialVersionUID = 1; public int effort; }
  public static class Reused { public int length, size; }
  public record Price(long amount, String unit, double tax) implements Serializable {}
  public record Spot(long x, int y) {}
}
class Store {
  public static class Crate { public Crate[][] inside; public Class<?> kind; }
  public Crate crate;
  public Object forklifts;
}"""
START = """
import jpype, pytest, cloudpickle_jx as jx
from jpype import JClass as J
def load(name): return pickle.loads(Path(name).read_bytes())
def failure(name):
    with pytest.raises(pickle.UnpicklingError) as raised: load(name)
    return str(raised.value)
"""


def compile_to(folder, source):
    folder.mkdir()
    for part in re.split(r"\n(?=class )", source.strip()):
        (folder / f"{part.split()[1]}.java").write_text(f"{HEAD} public {part}")
    run_command(["javac", "-d", folder, *folder.glob("*.java")])


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Runs scripts beside streams of the old classes."""
    folder = tmp_path_factory.mktemp("shop")
    compile_to(folder / "old", SHOP % HOOKS)
    compile_to(folder / "today", SHOP_TODAY % HOOKS)
    scripts = Scripts(folder)
    scripts(
        START,
        """
        jpype.startJVM(classpath=["old"])
        Shop = J("Shop")
        graph = [Shop.Job(), Shop.Job(), Shop.Saved(), Shop.Promoted(), Shop.Price(5, "c"), Shop.Spot(1), Shop.Reused()]
        for name, obj in dict(shop=graph, huge=Shop.Huge(), grid=Shop.Grid(), depot=J("Depot")(), both=[J("Depot")(), graph]).items():
            Path(name).write_bytes(jx.dumps(obj))
        Path("plan").write_bytes(jx.dumps(Shop.Plan(), backend="jpickler"))
        """,
    )
    return lambda source: scripts(START, source)


def test_the_error_lists_every_change_with_lines_that_run(shop):
    shop("""
        jpype.startJVM(classpath=["today"])
        text = failure("shop")
        for change in (
            "work is gone", "old is gone", "effort is new", "rate is new", "serial is gone", "id is new",
            "label was java.lang.String and is now int", "enum constant QUICK is gone", "serialVersionUID was",
            "total is new", "Serializable on one side only", "cents is gone", "tax is new", "y is new",
        ):
            assert change in text, (change, text)
        assert not any(f"field {name} " in text for name in ("grade", "share", "pulled", "log", "stays", "x")), text
        both = failure("both")
        assert "Depot" in both and "formerly=" in both and "work is gone" in both, both
        lines = [line.strip() for line in text.splitlines() if "migrate(" in line]
        exec("\\n".join(lines).replace("<its name today>", "FAST"), {"cloudpickle_jx": jx})
        assert load("shop")[0].effort == 0
        # The user sees that this was a renaming after all.
        jx.migrate("Shop$Job", renamed={"work": "effort"})
        assert load("shop")[0].effort == 4
        assert "cannot hold the stored value exactly" in failure("huge")
        jx.migrate("Shop$Huge", dropped=["count"], added={"count": 0.5})
        assert load("huge").count == 0.5
        grid = load("grid")
        grid.cells[0] = 2**40
        assert (list(grid.same), len(grid.large), grid.best, grid.none) == ([2**40, -2], 100_000, 3, None)

        # JPype's pair can obey neither call, and says so.
        jx.migrate("Shop$Plan", renamed={"work": "effort"})
        assert "cannot obey migrate" in failure("plan")
        assert pickle.loads(jx.dumps(J("Shop$Plan")(), backend="jpickler")).effort == 0
        jx.copy_without("Shop$Plan", "effort")
        with pytest.raises(jx.RefusedError, match="cannot obey copy_without"):
            jx.dumps(J("java.util.ArrayList")([J("Shop$Plan")()]), backend="jpickler")

        for error, words, arguments in (
            (ValueError, "no field or constant 'efort'", dict(renamed={"work": "efort"})),
            (ValueError, "no instance field 'rat'", dict(added={"rat": 1})),
            (ValueError, "both renamed and dropped", dict(renamed={"work": "effort"}, dropped=["work"])),
            (ValueError, "swapped", dict(renamed={"grade": "label", "label": "grade"})),
            *((TypeError, "cannot hold", dict(added=each)) for each in (
                {"label": 0.5}, {"label": 2**40}, {"label": None}, {"rate": "high"}, {"usual": "QUICK"}, {"notes": 3}
            )),
        ):
            with pytest.raises(error, match=words): jx.migrate("Shop$Job", **arguments)
        with pytest.raises(TypeError, match="Python class"): jx.migrate(Path, dropped=["x"])
    """)


def test_old_objects_load_as_todays_here_and_in_a_worker(shop):
    shop("""
        def effort(name): return int(load(name)[0].effort)

        if __name__ == "__main__":
            jx.migrate("Shop$Speed", renamed={"QUICK": "FAST"})
            jx.migrate("Shop$Base", renamed={"serial": "id"})
            jx.migrate("Shop$Job", renamed={"work": "effort"}, dropped=["old", "label"])
            jx.migrate("Shop$Job", added={"rate": 0.1, "limit": 3, "usual": "SLOW", "label": -1})
            jx.migrate("Shop$Saved", renamed={"count": "total"}, added={"tag": "old"})
            jx.migrate("Shop$Promoted")
            jx.migrate("Shop$Price", renamed={"cents": "amount"}, added={"tax": 1})
            jx.migrate("Shop$Spot", added={"y": 2})
            jx.migrate("Shop$Reused", renamed={"size": "length"}, added={"size": 8})
            jx.migrate("Store", formerly="Depot", dropped=["spare"])
            jx.migrate(None, formerly="Forklift")
            jpype.startJVM(classpath=["today"])
            jx.migrate(J("Shop").Job, added={"notes": J("java.util.ArrayList")(["none"])})

            for _ in range(2):
                job, other, saved, promoted, price, spot, reused = graph = load("shop")
                assert (job.effort, job.id, job.stays, job.pulled, job.grade, job.share) == (4, 7, 1, 6, 65, 0.5)
                assert (job.rate, job.limit, job.label, list(job.log)) == (jpype.JFloat(0.1), 3, -1, ["made"])
                assert [str(each) for each in (job.speed, job.usual, job.costs, job.speeds)] == ["FAST", "SLOW", "{FAST=2}", "[FAST]"]
                assert job.costs.get(job.speed) == 2 and job.speeds.contains(job.speed)
                assert (saved.total, saved.tag, saved.extra, promoted.count) == (3, "old", 5, 3)
                assert (str(price), str(spot)) == ("Price[amount=5, unit=c, tax=1.0]", "Spot[x=1, y=2]")
                assert (reused.length, reused.size) == (3, 8)
                # What is saved again has today's layout, and no migration touches it.
                Path("first").exists() or Path("shop").rename("first")
                Path("shop").write_bytes(jx.dumps(graph))
            Path("first").replace("shop")
            job.notes.clear()
            assert list(other.notes) == ["none"]

            store = load("depot")
            crate, (forklift, forklifts) = store.crate, store.forklifts
            assert (forklift, list(forklifts)) == (None, [None])
            assert type(crate) is J("Store").Crate and crate.inside[0][0] == crate
            assert crate.kind.getName() == "[LStore$Crate;"
            import multiprocessing
            jx.install()
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                assert pool.map(effort, ["shop"]) == [4]
    """)


def test_golden_streams_of_each_version_meet_a_changed_class(tmp_path):
    source = (GOLDEN / "Relic.java").read_text()
    for old, new in (
        ("Relic", "Artefact"),
        ("IRON", "STEEL"),
        ("ROYAL", "CROWN"),
        ("title", "heading"),
        ("final Artefact self = this", "int rarity"),
        ("weight", "mass"),
    ):
        source = source.replace(old, new)
    (tmp_path / "Artefact.java").write_text(source)
    run_command(["javac", "-d", tmp_path, tmp_path / "Artefact.java"])
    versions = [GOLDEN / f"version{each}" for each in range(1, format.VERSION + 1)]
    paths = [str(path) for folder in versions for path in folder.glob("java_*.pkl.gz")]
    assert len(paths) >= 9
    Scripts(tmp_path)(
        START,
        f"""
        import gzip
        jpype.startJVM(classpath=["."])
        streams = [gzip.decompress(Path(path).read_bytes()) for path in {paths!r}]
        jx.migrate("Artefact", formerly="Relic")
        for data in streams:
            Path("stream").write_bytes(data)
            text = failure("stream")
            assert all(word in text for word in ("weight", "mass", "self", "rarity", "IRON", "ROYAL")), text
        jx.migrate("Artefact", renamed=dict(weight="mass"), added=dict(rarity=3), dropped=["self"])
        jx.migrate("Artefact$Age", renamed=dict(IRON="STEEL"))
        jx.migrate("Artefact$Seal", renamed=dict(ROYAL="CROWN"))
        jx.migrate("Artefact$Scroll", renamed=dict(title="heading"))
        for data in streams:
            graph = pickle.loads(data)
            relic, scroll = graph["relic"], graph["relic"].parts["scroll"]
            assert (relic.mass, relic.rarity, scroll.heading[:2], scroll.lines) == (2.5, 3, "Zo", 7)
            assert all(relic.parts[key].equals(value) for key, value in J("Artefact").contents().items())
            assert graph["handles"][0] is J("Artefact").Age and graph["handles"][1]().mass == 2.5
        """,
    )
