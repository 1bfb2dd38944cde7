package fixed;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.IntUnaryOperator;

/** Cases that hold constants. Each answer starts with whether those are still the very same objects. */
public final class Kept {
  private Kept() {}

  public static class OfAnotherClass implements Case {
    static class Kind {
      final String name;
      Kind next;
      Kind(String name) { this.name = name; }
    }

    interface Catalog {
      Kind WORKER = new Kind("worker");
      Kind SOLDIER = new Kind("soldier");
    }

    final Kind kind = Catalog.WORKER;
    final Map<Kind, String> byKind = new HashMap<>(Map.of(Catalog.SOLDIER, "found"));

    public OfAnotherClass() {
      kind.next = Catalog.SOLDIER;
      Catalog.SOLDIER.next = kind;
    }

    public String answer() { return (kind == Catalog.WORKER) + byKind.get(Catalog.SOLDIER) + kind.name; }
  }

  public static class BareLiterals implements Case {
    final String state = String.valueOf("idle");
    final String[] built = {new String("idle")};

    public String answer() { return "" + (state == "idle" && built[0] != "idle"); }
  }

  public static class Markers implements Case {
    static final class Elsewhere {
      static final Object MISSING = new Object();
      static final int[] NONE = {};
      static final IntUnaryOperator TWICE = n -> 2 * n;
    }

    final Object[] held = {Elsewhere.MISSING, Elsewhere.NONE, Elsewhere.TWICE};

    public String answer() {
      return "" + (held[0] == Elsewhere.MISSING && held[1] == Elsewhere.NONE && held[2] == Elsewhere.TWICE);
    }
  }

  /** There is no state in it but a cache. */
  public static class WithClassValue implements Case {
    static final class Service {
      final String name = "clock";
      final ClassValue<String> names = new ClassValue<>() {
        @Override protected String computeValue(Class<?> type) { return type.getName(); }
      };
    }

    static final Service CLOCK = new Service();
    final Service service = CLOCK;

    public String answer() { return "" + (service == CLOCK); }
  }

  public static class JdkValues implements Case {
    static final String FAST = "fast";
    static final String UNSET = new String("unset");
    static final BigDecimal NO_PRICE = new BigDecimal("-1.5");
    static final List<String> DEFAULTS = List.of("a", "b", "c");
    static final Double NO_SCORE = -1.0;
    final Object[] held = {FAST, UNSET, NO_PRICE, DEFAULTS, NO_SCORE, BigDecimal.TEN};

    public String answer() {
      return "" + (held[0] == FAST && held[1] == UNSET && held[2] == NO_PRICE && held[3] == DEFAULTS && held[4] == NO_SCORE && held[5] == BigDecimal.TEN);
    }
  }

  public static class Elements implements Case {
    record Terrain(String name, List<Integer> costs) {
      Terrain(String name) { this(name, List.of(1, 2, 3)); }
    }

    static final class Atlas {
      static final Terrain[][] GRID = {{new Terrain("grass")}, {new Terrain("sand"), new Terrain("sand")}};
      static final List<Terrain> LIST = List.of(new Terrain("mud"), new Terrain("rock"));
      static final Map<String, Terrain> BY_CODE = Map.of("i", new Terrain("ice"), "j", new Terrain("ice"));
      static final Set<Terrain> SET = new HashSet<>(Set.of(new Terrain("lava"), new Terrain("moss")));
    }

    final Terrain[] held = {Atlas.GRID[1][1], Atlas.LIST.get(1), Atlas.BY_CODE.get("i"), Atlas.BY_CODE.get("j"), moss()};
    final Terrain own = new Terrain("rock");

    static Terrain moss() { return Atlas.SET.stream().filter(each -> each.name.equals("moss")).findAny().get(); }

    public String answer() {
      return "" + (held[0] == Atlas.GRID[1][1] && held[1] == Atlas.LIST.get(1) && held[2] == Atlas.BY_CODE.get("i")
          && held[3] == Atlas.BY_CODE.get("j") && held[4] == moss() && own != held[1]);
    }
  }

  public static class Interned implements Case {
    public static final class Symbol {
      private static final Map<String, Symbol> ALL = new ConcurrentHashMap<>();
      final String name;
      private Symbol(String name) { this.name = name; }
      public static Symbol of(String name) { return ALL.computeIfAbsent(name, Symbol::new); }
    }

    final Symbol symbol = Symbol.of("made at run time");

    public String answer() { return "" + (symbol == Symbol.of("made at run time")); }
  }

  /** The pool is another class's, and its elements' field only lacks the word "final". */
  public static class Pooled implements Case {
    static final class Point {
      private int x;
      private int cache;
      Point(int x) { this.x = x; }
      @Override public boolean equals(Object other) { return other instanceof Point && ((Point) other).x == x; }
      @Override public int hashCode() { return cache == 0 ? cache = x + 1 : cache; }
    }

    static final Map<Point, Point> POOL = new HashMap<>();
    static Point intern(Point point) { return POOL.computeIfAbsent(point, same -> same); }

    final Point point = intern(new Point(3));

    public String answer() { return "" + (point == intern(new Point(3))); }
  }

  public static class Eager implements Case {
    static final class Ledger {
      static final Ledger BOOK = create();
      final List<Object> lines = new ArrayList<>();
      private Ledger() {}
      private static Ledger create() { return new Ledger(); }
    }

    final Ledger ledger = Ledger.BOOK;

    public Eager() { Collections.addAll(ledger.lines, "paid", ledger); }

    public String answer() { return (ledger == Ledger.BOOK) + " " + ledger.lines.get(0) + (ledger.lines.get(1) == ledger); }
  }

  public static class Lazy implements Case {
    static final class Settings {
      private static volatile Settings current;
      final String title = "untitled";
      final List<String> flags = new ArrayList<>();
      private Settings() {}

      static Settings get() {
        Settings found = current;
        if (found != null) {
          return found;
        }
        synchronized (Settings.class) {
          if (current == null) {
            current = new Settings();
          }
          return current;
        }
      }
    }

    final Settings settings = Settings.get();

    public Lazy() { settings.flags.add("verbose"); }

    public String answer() { return (settings == Settings.get()) + settings.title + settings.flags; }
  }

  public static class BehindHolder implements Case {
    static class Registry extends HashMap<String, Integer> {
      private static final long serialVersionUID = 1;
      private static final class Holder { static final Registry ONLY = new Registry(); }
    }

    final Registry registry = Registry.Holder.ONLY;

    public BehindHolder() { registry.put("port", 80); }

    public String answer() { return (registry == Registry.Holder.ONLY) + " " + registry; }
  }

  public static class Resolving implements Case {
    static final class Clock implements Serializable {
      private static final long serialVersionUID = 1;
      static final Clock INSTANCE = new Clock();
      long ticks;
      private Object readResolve() { return INSTANCE; }
    }

    final Clock clock = Clock.INSTANCE;

    public String answer() { return "" + (clock == Clock.INSTANCE); }
  }

  public static class EnumWithState implements Case {
    enum Team {
      RED { @Override public String toString() { return "red"; } },
      BLUE;
      final List<String> members = new ArrayList<>();
      int score;
    }

    final Team team = Team.RED;

    public String answer() { return (team == Team.RED) + " " + team; }
  }

  public static class InsideConstants implements Case {
    static final class Kind {
      static Kind LACKS_FINAL = new Kind("loose");
      final String name;
      Kind(String name) { this.name = name; }
    }

    enum Piece {
      KING;
      final Kind kind = new Kind("king");
    }

    static final class Rules {
      private static Rules instance;
      final Map<String, Kind> kinds = new HashMap<>(Map.of("worker", new Kind("worker")));
      static Rules get() { return instance == null ? instance = new Rules() : instance; }
    }

    final List<Kind> kinds = all();

    static List<Kind> all() { return List.of(Kind.LACKS_FINAL, Piece.KING.kind, Rules.get().kinds.get("worker")); }

    public String answer() { return "" + kinds.equals(all()); }
  }

  /** A new JVM has only the first of two elements that are alike. */
  public static class Doubles implements Case {
    static final class Token {
      static final List<Token> ALL = new ArrayList<>(List.of(new Token()));
    }

    final Token added = new Token();
    final Token first = Token.ALL.get(0);

    public Doubles() { Token.ALL.add(added); }

    public String answer() { return (first == Token.ALL.get(0)) + " " + (first == added); }
  }

  /** A new JVM has rules in the same places, which differ only in their lambdas. */
  public static class ReplacedRules implements Case {
    static final class Rule {
      final java.util.function.IntUnaryOperator effect;
      Rule(java.util.function.IntUnaryOperator effect) { this.effect = effect; }
      static Rule times(int factor) { return new Rule(x -> x * factor); }
    }

    static final Rule[] RULES = {Rule.times(1), new Rule(x -> x + 1), Rule.times(2)};
    final Rule[] rules = {RULES[0], RULES[1] = new Rule(x -> x - 1), RULES[2] = Rule.times(5)};

    public String answer() {
      return (rules[0] == RULES[0]) + " " + rules[1].effect.applyAsInt(10) + " " + rules[2].effect.applyAsInt(10);
    }
  }
}
