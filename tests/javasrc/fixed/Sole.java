package fixed;

import java.io.*;
import java.util.*;
import java.util.function.IntSupplier;

/** Singletons and settings, for tests in which the loader has its own. */
public final class Sole {
  private Sole() {}

  public static class Model {
    private static Model only;
    public double weight;
    public IntSupplier referee;

    public static Model get() { return only == null ? only = new Model() : only; }
    public int ask() { return referee.getAsInt(); }
    public static boolean exists() { return only != null; }
  }

  /** Its parts refer back to it, by a field, as a key and through its hook. */
  public static final class Tree implements Serializable {
    private static final long serialVersionUID = 1;
    public static final Tree TRUNK = new Tree();

    static final class Leaf implements Serializable {
      private static final long serialVersionUID = 1;
      Tree tree;
      transient Tree adoptedBy;
    }

    private final List<Leaf> leaves = new ArrayList<>();
    private final Map<Tree, String> names = new HashMap<>();
    private transient Object lock = new Object();
    public transient IntSupplier unused;

    private Tree() { names.put(this, "oak"); }

    public void grow() {
      Leaf leaf = new Leaf();
      leaf.tree = leaf.adoptedBy = this;
      leaves.add(leaf);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      leaves.forEach(leaf -> leaf.adoptedBy = this);
    }

    public String describe() {
      boolean isWhole = leaves.stream().allMatch(leaf -> leaf.tree == this && leaf.adoptedBy == this);
      return leaves.size() + " " + isWhole + " " + names.get(this);
    }

    public boolean hasLock() { return lock != null; }
  }

  public static final class Vault implements Serializable {
    private static final long serialVersionUID = 1;
    public static final Vault INSTANCE = new Vault();
    public String password;

    private Vault() {}
    private void writeObject(ObjectOutputStream out) {}
    private void readObject(ObjectInputStream in) {}
    private Object readResolve() { return INSTANCE; }
  }

  /** Anyone could make another, but its own code does not. */
  public static class Bank {
    public static final Bank INSTANCE = new Bank();
    public List<String> log = new ArrayList<>();
  }

  /** Holds a singleton, and a part of it both before and after. */
  public static class Teller {
    public final List<List<String>> archive = new ArrayList<>(List.of(Bank.INSTANCE.log));
    public final Bank bank = Bank.INSTANCE;
    public final List<String> log = bank.log;

    public boolean sharesLog() { return log == bank.log && archive.get(0) == log; }
  }

  public static class Bus {
    public static final Bus INSTANCE = new Bus();
    public final List<Rider> riders = new ArrayList<>();
  }

  public static class Rider {
    public final Bus bus = Bus.INSTANCE;
    public int stops;

    public Rider() { bus.riders.add(this); }
    public boolean isAboard() { return bus.riders.contains(this); }
  }

  /** Its pool's keys are text that no element holds. */
  public record Cell(int x, int y) {
    private static final Map<String, Cell> ALL = new HashMap<>();

    public static Cell at(int x, int y) { return ALL.computeIfAbsent(x + "," + y, key -> new Cell(x, y)); }
  }

  public enum Service {
    MAIL;
    public String token;
  }

  public static final class Rules {
    public enum Mode { EASY, HARD }

    public static int gravity = 10;
    public static Mode mode = Mode.EASY;
    public static int unread;
    public static String title = "plain";
    public static Random dice = new Random();
    public static Thread watcher;
    private static boolean hard;
    private static int calls;
    private static final Map<String, Integer> PRICES = new TreeMap<>();

    public static void setHard(boolean value) { hard = value; }
    public static void price(String item, int cents) { PRICES.put(item, cents); }
    static boolean isHard() { return ++calls > 0 && hard; }
    public static String show() { return List.of(gravity, mode, title, hard, PRICES, calls).toString(); }
  }

  public static class Player {
    public String weigh() { return Rules.gravity + " " + Rules.mode + " " + Rules.isHard(); }
  }

  public static class Listed {
    static final List<Listed> ALL = new ArrayList<>();
    public static int count;
    int position = count++;

    public Listed() { ALL.add(this); }
  }

  /** The names of these fields say nothing. */
  public static class Deck {
    public static final Deck instance = new Deck();
    public static final Deck spare = new Deck();
    public final List<String> cards = new ArrayList<>();
  }

  /** Initializing the subclass first would leave UTC null for good. */
  public abstract static class Zone {
    public static final Zone UTC = Utc.INSTANCE;
    public static Zone another() { return new Utc(); }
  }

  static final class Utc extends Zone {
    static final Zone INSTANCE = new Utc();
  }

  public static final class Word {
    private static final Map<String, Word> ALL = new HashMap<>();
    private final String text;

    private Word(String text) { this.text = text; }

    public static Word of(String text) { return ALL.computeIfAbsent(text, Word::new); }

    public static void coin(int count) {
      for (int i = 0; i < count; i++) of("word" + i);
    }
  }
}
