package fixed;

import java.util.*;

/** Cases that static fields hold too, and that are still objects of their own. */
public final class Tracked {
  private Tracked() {}

  abstract static class Game implements Case {
    final List<Integer> moves = new ArrayList<>();

    public String answer() {
      moves.add(moves.size());
      return moves.toString();
    }
  }

  public static class Listed extends Game {
    static final List<Listed> ALL = new ArrayList<>();
    static final Listed[] SEATS = new Listed[2];

    public static Listed make() {
      ALL.add(SEATS[1] = new Listed());
      return SEATS[1];
    }
  }

  public static final class Latest extends Game {
    private static Latest latest;
    private Latest() {}

    public static Latest make() {
      if (latest != null) {
        latest.moves.size();
      }
      return latest = new Latest();
    }
  }

  public static final class First extends Game {
    private static First first;
    private First() {}

    public static First make() {
      First made = new First();
      if (first == null) {
        first = made;
      }
      return first;
    }
  }

  public static class Itself extends Game {
    static Itself instance;
    Itself() { instance = this; }

    public static Itself make() { return new Itself(); }
  }

  public static final class Demo extends Game {
    static final Demo DEMO = new Demo();
    private Demo() {}

    public static Demo another() { return new Demo(); }
    public static Demo make() { return DEMO; }
  }

  public static class Counting implements Case {
    static final Map<String, Counting> BY_NAME = new HashMap<>();
    static Counting latest;
    int turn;

    public static Counting make() {
      BY_NAME.put("one", latest = new Counting());
      return latest;
    }

    public String answer() { return "" + turn++; }
  }

  public static class Dated implements Case {
    static final List<Object> ALL = new ArrayList<>();
    final Date when = new Date(0);

    public static Dated make() {
      Dated made = new Dated();
      Collections.addAll(ALL, made, made.when);
      return made;
    }

    public String answer() {
      when.setTime(when.getTime() + 1);
      return "" + when.getTime();
    }
  }

  public static class Board implements Case {
    static final int[] START = {1, 2, 3};
    final int[] cells = START;

    public static Board make() { return new Board(); }
    public String answer() { return "" + cells[0]++; }
  }

  public static class Current extends Game {
    private static Current current;

    public static void end() { current = null; }
    public static Current make() { return current == null ? current = new Current() : current; }
  }

  public static class Managed extends Game {
    static final class Manager {
      static final Manager INSTANCE = new Manager();
      Managed running;
    }

    public static Managed make() { return Manager.INSTANCE.running = new Managed(); }
  }
}
