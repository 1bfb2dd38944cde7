package copies;

import java.io.*;
import java.util.*;
import java.util.concurrent.*;

/** Serializable classes, some of which a deep copy has to leave to their hooks. */
@SuppressWarnings("serial")
public class Contracts {
  public static int hooksRun;

  public static class Counted implements Serializable {
    public transient List<String> options = new ArrayList<>(List.of("kept"));
    public Object held;

    private Object writeReplace() { hooksRun++; return this; }
    private void writeObject(ObjectOutputStream out) throws IOException { hooksRun++; out.defaultWriteObject(); }
    private void readObject(ObjectInputStream in) throws Exception { hooksRun++; in.defaultReadObject(); }
    private Object readResolve() { hooksRun++; return this; }
  }

  public static class Client implements Serializable {
    public transient Thread reader = new Thread("first");
    public Object held;

    private void readObject(ObjectInputStream in) throws Exception {
      in.defaultReadObject();
      reader = new Thread("again");
    }
  }

  /** Its handle stands for memory outside the heap, which each object needs for itself. */
  public static class Native implements Serializable {
    static long lastHandle;
    public transient long handle = ++lastHandle;

    private void readObject(ObjectInputStream in) { handle = ++lastHandle; }
  }

  /** Its transient long is only a number. */
  public static class Total implements Serializable {
    public transient long sum = 5;
    public transient List<String> options = new ArrayList<>(List.of("kept"));

    private void writeObject(ObjectOutputStream out) throws IOException { out.writeLong(sum); }
    private void readObject(ObjectInputStream in) throws IOException { sum = in.readLong(); }
  }

  public static class Symbol implements Serializable {
    private static final Map<String, Object> TABLE = new HashMap<>();
    final String name;
    public int uses;

    private Symbol(String name) { this.name = name; }
    public static Object of(String name) { return TABLE.computeIfAbsent(name, Symbol::new); }
    private Object readResolve() { return name.isEmpty() ? this : of(name); }
  }

  public static class Settings {
    public static final Settings INSTANCE = new Settings();
    public final List<String> names = new ArrayList<>();

    private Settings() {}
  }

  /** It has a clone of its own, and is not Cloneable. */
  public static class Board {
    public int[] cells = {1, 2};

    @Override public Board clone() {
      Board board = new Board();
      board.cells = cells.clone();
      return board;
    }
  }

  /** A thread keeps changing its collections, each of which always holds as much as it says. */
  public static class Busy implements AutoCloseable {
    public final List<Collection<Integer>> all =
        List.of(new LinkedBlockingQueue<>(), ConcurrentHashMap.newKeySet(), new Vector<>(),
            Collections.synchronizedSet(new TreeSet<>()));
    private volatile boolean isOpen = true;

    public Busy() {
      Thread changer = new Thread(() -> {
        for (int i = 0; isOpen; i++) {
          for (Collection<Integer> each : all) {
            each.add(i);
            each.remove(i - 300);
          }
        }
      });
      changer.setDaemon(true);
      changer.start();
    }

    public static boolean areWhole(List<Collection<Integer>> collections) {
      for (Collection<Integer> each : collections) {
        each.add(-1);
        int count = 0;
        for (Integer item : each) count += item == null ? 1000 : 1;
        if (count != each.size() || !each.contains(-1)) return false;
      }
      return true;
    }

    @Override public void close() { isOpen = false; }
  }

  public static List<Object> many(int count) {
    List<Object> all = new ArrayList<>();
    while (all.size() < count) all.add(new Crowds.Agent(0));
    return all;
  }
}
