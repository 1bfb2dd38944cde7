package zoo;

import java.util.*;

/** Classes that never heard of Serializable. */
public final class Plain {
  private Plain() {}

  public static class Box {
    public Object value;
    public Object other;

    public Box(Object value) { this.value = value; }
  }

  public static class Base {
    public static int constructed;
    private int level = 1;
    protected final List<String> log = new ArrayList<>();

    public Base() { constructed++; }
    public void promote() { level++; log.add("up"); }
    public int baseLevel() { return level; }
    public List<String> log() { return log; }
  }

  public static class Derived extends Base {
    private int level = 40;
    private final transient long[] history = {7};
    private volatile char grade = '\u20ac';
    private final float ratio = Float.intBitsToFloat(0x7fc00001);
    private short small = -2;
    private byte tiny = -3;
    private boolean flag = true;
    private double zero = -0.0;

    public String describe() {
      return level + " " + history[0] + " " + (int) grade + " " + Float.floatToRawIntBits(ratio)
          + " " + small + " " + tiny + " " + flag + " " + zero;
    }
  }

  public static class Tally {
    public int total;

    public class Inner implements Runnable {
      @Override public void run() { total++; }
    }

    public Runnable inner() { return new Inner(); }

    public Runnable anonymous(int step) {
      return new Runnable() {
        @Override public void run() { total += step; }
      };
    }

    public Runnable local(int step) {
      class Local implements Runnable {
        @Override public void run() { total += step; }
      }
      return new Local();
    }

    public Runnable lambda() { return () -> total++; }
    public Runnable serializableLambda() { return (Runnable & java.io.Serializable) () -> total++; }
  }

  /** Running its constructor again would change it. */
  public record Doubled(int value, List<Object> parts) {
    public Doubled { value *= 2; }
  }

  public static final class Colour {
    public static final Colour RED = new Colour("red");
    public final String name;

    public Colour(String name) { this.name = name; }
  }

  public static final class Gauge {
    public static final Gauge SHARED = new Gauge();
    public int reading;
  }

  public static final class Lazy {
    private static final Object UNSET = new Object();
    private Object value = UNSET;

    public static Object marker() { return UNSET; }
    public boolean isUnset() { return value == UNSET; }
  }

  public enum Suit {
    HEARTS,
    SPADES { @Override public String toString() { return "spades"; } }
  }

  /** Hashes and compares on a list that is itself hashed, and sits in cycles through containers. */
  public static final class Knot implements Comparable<Knot> {
    public Object neighbours;
    // Fields are read in alphabetical order, so this one comes after the cycle.
    private final Set<String> words = new HashSet<>();

    public Knot(String name) { words.add(name); }

    public String name() { return words.iterator().next(); }
    @Override public int hashCode() { return words.hashCode(); }
    @Override public boolean equals(Object o) { return o instanceof Knot k && k.words.equals(words); }
    @Override public int compareTo(Knot other) { return name().compareTo(other.name()); }
  }

  public static Box chain(int length) {
    Box head = null;
    for (int i = 0; i < length; i++) head = new Box(head);
    return head;
  }

  /** Counts the calls of its override, and evicts by a field of its own. */
  public static final class Recent extends LinkedHashMap<Object, Object> {
    private static final long serialVersionUID = 1L;
    public int puts;
    private final int limit;

    public Recent(int limit) { super(4, 0.75f, true); this.limit = limit; }

    @Override public Object put(Object key, Object value) { puts++; return super.put(key, value); }
    @Override protected boolean removeEldestEntry(Map.Entry<Object, Object> e) { return size() > limit; }
  }

  public static final class Bag extends ArrayList<Object> {
    private static final long serialVersionUID = 1L;
    public String owner;
  }

  public static final class Range extends AbstractList<Integer> {
    private final int size;

    public Range(int size) { this.size = size; }
    @Override public Integer get(int index) { return index; }
    @Override public int size() { return size; }
  }

  /** A hash table of the application's own. */
  public static final class Buckets extends AbstractSet<Object> {
    private final List<List<Object>> buckets = new ArrayList<>();

    public Buckets() { for (int i = 0; i < 101; i++) buckets.add(new ArrayList<>()); }

    private List<Object> bucket(Object o) { return buckets.get(Math.floorMod(o.hashCode(), 101)); }
    @Override public boolean contains(Object o) { return bucket(o).contains(o); }
    @Override public boolean add(Object o) { return !contains(o) && bucket(o).add(o); }
    @Override public void clear() { buckets.forEach(List::clear); }
    @Override public int size() { return buckets.stream().mapToInt(List::size).sum(); }
    @Override public Iterator<Object> iterator() { return buckets.stream().flatMap(List::stream).iterator(); }
  }

  public static final class Trouble extends RuntimeException {
    private static final long serialVersionUID = 1L;
    public final transient int scratch = Integer.parseInt("1");
    public final Box[] where;

    public Trouble(String message, Box where) { super(message); this.where = new Box[] {where}; }
  }

  public static final class Native {
    private long pointer;

    public native void free();
  }

  public static final class Finalized {
    long handle;
    @Override @SuppressWarnings({"deprecation", "removal"}) protected void finalize() { handle = 0; }
  }

  public static final class Worker extends Thread {}

  @FunctionalInterface
  public interface Listener { void heard(int value); }

  public static final class Bus {
    public final List<Listener> listeners = new ArrayList<>();

    public void send(int value) { for (Listener each : listeners) each.heard(value); }
  }

  public interface Link { String address(); }

  public static final class Connection implements Link {
    public static int opened;
    private final String address;
    private final Thread reader = new Thread();

    public Connection(String address) { this.address = address; opened++; }
    @Override public String address() { return address; }
  }

  public static final class Echo implements java.lang.reflect.InvocationHandler {
    public final String reply;

    public Echo(String reply) { this.reply = reply; }
    @Override public Object invoke(Object proxy, java.lang.reflect.Method m, Object[] a) { return reply; }

    public static Link link(String reply) {
      return (Link) java.lang.reflect.Proxy.newProxyInstance(
          Link.class.getClassLoader(), new Class<?>[] {Link.class}, new Echo(reply));
    }
  }
}
