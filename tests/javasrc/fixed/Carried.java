package fixed;

import java.io.*;
import java.math.BigDecimal;
import java.util.*;
import java.util.concurrent.atomic.*;

/** Cases whose static state a new JVM needs. */
public final class Carried {
  private Carried() {}

  public static class Ids implements Case {
    static class Entity {
      static final int[] STEPS = {1, 0, -1};
      static Entity latest;
      static long next;
      final long id = next++;
    }

    static final class Unit extends Entity {}

    final List<Entity> all = new ArrayList<>(List.of(new Unit(), Entity.latest = new Unit()));

    public String answer() { return "" + new Unit().id; }
  }

  public static class Counters implements Case {
    static final AtomicInteger SMALL = new AtomicInteger();
    static final LongAdder SUM = new LongAdder();
    static AtomicLong late;
    final AtomicInteger shared = SMALL;

    public Counters() {
      SMALL.set(5);
      SUM.add(6);
      late = new AtomicLong(7);
    }

    public String answer() { return shared.incrementAndGet() + " " + SMALL + SUM + late; }
  }

  public static class Settings implements Case {
    enum Mode { EASY, HARD }

    static final class Physics { double drag = 1; Mode mode = Mode.EASY; }

    static final Physics PHYSICS = new Physics();
    static Mode mode = Mode.EASY;
    static float gravity = 9.8f;
    static Integer limit;
    static BigDecimal fee = BigDecimal.ONE;

    public Settings() {
      mode = PHYSICS.mode = Mode.HARD;
      PHYSICS.drag = 0.25;
      gravity = 1.6f;
      limit = 3;
      fee = new BigDecimal("0.10");
    }

    public String answer() { return "" + mode + gravity + limit + fee + PHYSICS.drag + PHYSICS.mode; }
  }

  public static class Dice implements Case {
    static final class Twister extends Random {
      private static final long serialVersionUID = 1;
      final int[] words = {(int) System.nanoTime(), 1};
      @Override protected int next(int bits) { return (words[0] = words[0] * 31 + words[1]++) >>> 32 - bits; }
    }

    static final Random SHARED = new Random();
    static final Twister TWISTER = new Twister();
    static SplittableRandom splittable;
    static Random late;
    final Random own = SHARED;

    public Dice() {
      SHARED.nextGaussian();
      splittable = new SplittableRandom();
      late = new Random();
    }

    public String answer() {
      return List.of(SHARED.nextGaussian(), own.nextInt(), SHARED.nextInt(), TWISTER.nextInt(), splittable.nextLong(), late.nextInt()).toString();
    }
  }

  /** Its state is in classes that have no object in the graph. */
  public static class Utilities implements Case {
    static final class Serials {
      static int last;
      static int next() { return ++last; }
    }

    static final class Config {
      private static Config instance;
      double gravity = 9.8;
      static Config get() { return instance == null ? instance = new Config() : instance; }
    }

    static final class Luck {
      static final Luck SHARED = new Luck();
      final Random random = new Random();
      final AtomicLong draws = new AtomicLong();
      String draw() { return draws.incrementAndGet() + ":" + random.nextInt(); }
    }

    final int id = Serials.next();
    final String first = Luck.SHARED.draw();

    public Utilities() { Config.get().gravity = 3.7; }

    public String answer() { return Serials.next() + " " + Config.get().gravity + Luck.SHARED.draw(); }
  }

  public static class SeenByHooks implements Case, Serializable {
    private static final long serialVersionUID = 1;
    static int size = 1;
    transient int[] cells = new int[size = 9];

    private void readObject(ObjectInputStream in) { cells = new int[size]; }

    public String answer() { return "" + cells.length; }
  }

  public static class OtherEnumConstant implements Case {
    enum Side { LEFT, RIGHT; int wins; }

    final Side side = Side.LEFT;

    public OtherEnumConstant() { Side.RIGHT.wins = 2; }

    public String answer() { return "" + Side.RIGHT.wins; }
  }

  /** What a class's numbers would describe is missing in a new JVM, so they must not travel. */
  public static class Memo implements Case {
    static final long[] SQUARES = new long[10];
    static int filled;

    static final class Listed {
      static final List<Integer> CUBES = new ArrayList<>();
      static int filled;
    }

    static final class Prepared {
      static boolean ready;
    }

    /** Its containers are full from the start, and only what they hold differs. */
    static final class Prefilled {
      static final long[] TABLE = {-1, -1};
      static int filled;
      static long last() {
        for (; filled < 2; filled++) TABLE[filled] = 7;
        return TABLE[1];
      }
    }

    static final class Cells {
      static final List<Cells> ALL = List.of(new Cells());
      static int filled;
      int value;
      static int first() {
        for (; filled < 1; filled++) ALL.get(0).value = 8;
        return ALL.get(0).value;
      }
    }

    final Object[] parts = {new Listed(), new Prepared()};

    public Memo() { answer(); }

    public String answer() {
      for (; filled < 5; filled++) SQUARES[filled] = filled * filled;
      for (; Listed.filled < 5; Listed.filled++) Listed.CUBES.add(Listed.filled * Listed.filled * Listed.filled);
      if (!Prepared.ready) System.setProperty("fixed.prepared", "yes");
      Prepared.ready = true;
      return SQUARES[4] + " " + Listed.CUBES.get(4) + System.getProperty("fixed.prepared") + Prefilled.last() + Cells.first();
    }
  }

  /** No object of the counting classes is alive, and their collections are the same in every JVM. */
  public static class Spawned implements Case {
    static final class Bullet {
      static final Map<String, Integer> DAMAGE = new HashMap<>(Map.of("small", 1));
      static int next;
      final int id = next++;
    }

    static final class Spark {
      static final List<String> COLOURS = Arrays.asList("red", "white");
      static final AtomicLong NEXT = new AtomicLong();
      final long id = NEXT.incrementAndGet();
    }

    static final class Serials {
      static int last;
      static int next() { return ++last; }
    }

    static final class Crate { final int id = Serials.next(); }

    static final class Factory {
      static Crate create() { return new Crate(); }
    }

    public Spawned() { answer(); }

    public String answer() {
      java.util.function.Supplier<Spark> sparks = Spark::new;
      return new Bullet().id + " " + sparks.get().id + " " + Factory.create().id;
    }
  }
}
