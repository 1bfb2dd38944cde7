package fixed;

import java.io.*;
import java.util.*;
import java.util.concurrent.atomic.*;

/** Cases with static state that a copy in a new JVM is right to have, or right to lack. */
public final class Carried {
  private Carried() {}

  public static class Ids implements Case {
    static class Entity {
      static Entity latest;
      static long next;
      final long id = next++;
    }

    static final class Unit extends Entity {}

    final List<Entity> all = new ArrayList<>(List.of(new Unit(), Entity.latest = new Unit()));

    public String answer() { return "" + new Unit().id; }
  }

  /** Each way of counting up. */
  public static class Counters implements Case {
    static final class Serials {
      static int last;
      static int next() { return step(); }
      private static int step() { return ++last; }
    }

    static final AtomicInteger SMALL = new AtomicInteger();
    static final AtomicLong EVEN = new AtomicLong();
    static short few;
    static int made;
    static Integer boxed = 0;
    final List<Number> ids;

    public Counters() { this(-1); }

    private Counters(int number) { ids = List.of(SMALL.incrementAndGet(), EVEN.getAndAdd(2), Serials.next(), own(), boxed++); }

    private short own() { return few++; }

    static Counters create() { return new Counters(made++); }

    public String answer() { return create().ids + " " + made; }
  }

  public static class SeenByHooks implements Case, Serializable {
    private static final long serialVersionUID = 1;
    static int next;
    final int id = next++;
    transient int[] spare = {};

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      spare = new int[next];
    }

    public String answer() { return "" + (spare.length == 0 || spare.length > id); }
  }

  /** A generator that the graph holds travels with it. */
  public static class Dice implements Case {
    static final Random SHARED = new Random();
    final Random own = SHARED;

    public String answer() { return "" + own.nextLong(); }
  }

  /** Numbers and flags that describe what a new JVM lacks must not travel. */
  public static class Memo implements Case {
    static final class Bonus {
      static boolean ready;
      static int points;
      int get() {
        if (!ready) points += 10;
        ready = true;
        return points;
      }
    }

    static final long[] SQUARES = new long[10];
    static int filled;
    final Bonus bonus = new Bonus();

    public Memo() { answer(); }

    public String answer() {
      for (; filled < 5; filled++) SQUARES[filled] = filled * filled;
      return SQUARES[4] + " " + bonus.get();
    }
  }
}
