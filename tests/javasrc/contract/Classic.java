package contract;

import java.io.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.*;

/** Patterns that classes written for the JDK's streams rely on. Each toString shows, and changes, its object. */
@SuppressWarnings({"serial", "unchecked"})
public final class Classic {
  private Classic() {}

  public static class Shelf {
    public static int made;
    final List<String> items = new ArrayList<>();
    String label = "new";
    int uses;

    Shelf() { made++; }
  }

  /** A shelf that differs in every field from what its constructor makes. */
  public abstract static class Used extends Shelf implements Serializable {
    Used() { items.add("kept"); label = "set"; uses = 4; }

    @Override public String toString() { return items + label + uses; }
  }

  public static class Untouched extends Used {
    transient List<String> cache = new ArrayList<>();

    private void readObject(ObjectInputStream in) { cache = new ArrayList<>(); }

    @Override public String toString() { return super.toString() + cache; }
  }

  public static class Derives extends Used {
    transient String title = label + items.size();

    private void readObject(ObjectInputStream in) { title = label + items.size(); }

    @Override public String toString() { return super.toString() + title; }
  }

  public static class WritesItsOwn extends Used {
    transient int seed = 9;

    private void writeObject(ObjectOutputStream out) throws IOException { out.writeInt(seed); }

    private void readObject(ObjectInputStream in) throws IOException { seed = in.readInt(); }

    @Override public String toString() { return super.toString() + seed; }
  }

  public static class DerivesBesideItsData extends WritesItsOwn {
    transient int doubled = 2 * uses;

    private void readObject(ObjectInputStream in) { doubled = 2 * uses; }

    @Override public String toString() { return super.toString() + doubled; }
  }

  public static class DerivesFromItems extends Used {
    transient String first = items.get(0);

    private void readObject(ObjectInputStream in) { first = items.isEmpty() ? "none" : items.get(0); }

    @Override public String toString() { return super.toString() + first; }
  }

  interface Resettable { void reset(); }

  static void resetAny(Resettable target) { target.reset(); }

  public static class ResetThroughAnInterface extends Used implements Resettable {
    private void readObject(ObjectInputStream in) { resetAny(this); }

    @Override public void reset() { uses = -1; }
  }

  public static class RepairsIfNeeded extends Used {
    private void readObject(ObjectInputStream in) { if (label == null) label = "repaired"; }
  }

  public static class KeepsATask extends Used {
    transient Runnable task = () -> uses++;

    private void readObject(ObjectInputStream in) { task = () -> uses++; }

    @Override public String toString() { task.run(); return super.toString(); }
  }

  public static class Relabelled extends Used {
    private void readObject(ObjectInputStream in) { label = "loaded"; }
  }

  static void reset(Shelf shelf) { shelf.items.add("reset"); }

  public static class ResetByAHelper extends Used {
    private void readObject(ObjectInputStream in) { reset(this); }
  }

  public static class ResetOnResolve extends Used {
    private Object readResolve() { uses++; return this; }
  }

  public static class ResetByAValidation extends Used {
    private void readObject(ObjectInputStream in) throws IOException {
      in.registerValidation(new ObjectInputValidation() { @Override public void validateObject() { uses++; } }, 0);
    }
  }

  static void resetAnything(Object shelf) { ((Shelf) shelf).items.add("reset"); }

  public static class ResetAsAnObject extends Used {
    private void readObject(ObjectInputStream in) { resetAnything(this); }
  }

  public static class ResetByItsPart extends Used {
    final Part part = new Part();

    class Part implements Serializable { void reset() { items.add("reset"); } }

    private void readObject(ObjectInputStream in) throws Exception { in.defaultReadObject(); part.reset(); }
  }

  public static class DerivesInALambda extends Used {
    transient int letters = 4;

    private void readObject(ObjectInputStream in) { items.forEach(item -> letters += item.length()); }

    @Override public String toString() { return super.toString() + letters; }
  }

  /** Its hook adds to a shelf that does not lead back to it. */
  public static class Signs implements Serializable {
    final Used book = new Used() {};

    public Signs() { book.items.add("signed"); }

    private void readObject(ObjectInputStream in) throws Exception { in.defaultReadObject(); book.items.add("signed"); }

    @Override public String toString() { return book.toString(); }
  }

  public static class Branch {
    final List<Branch> children = new ArrayList<>();
  }

  /** A child's hook puts it back among its parent's children. */
  public static class Rejoins extends Branch implements Serializable {
    final Rejoins parent;

    public Rejoins() { parent = null; children.add(new Rejoins(this)); }

    Rejoins(Rejoins parent) { this.parent = parent; }

    private void readObject(ObjectInputStream in) throws Exception { in.defaultReadObject(); if (parent != null) parent.children.add(this); }

    @Override public String toString() { return "" + children.size(); }
  }

  /** Rebuilds the items, and knows nothing of the label. */
  public static class Viewed extends Shelf implements Serializable {
    transient List<String> view = Collections.unmodifiableList(items);

    public Viewed() {
      items.add("item");
      label = "set";
      uses = 4;
    }

    private void writeObject(ObjectOutputStream out) throws IOException { out.writeObject(items.toArray()); }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      for (Object item : (Object[]) in.readObject()) items.add((String) item);
      view = Collections.unmodifiableList(items);
    }

    @Override public String toString() { items.add("more"); return view + label + uses; }
  }

  /** Has no writeObject, and rebuilds the items from a field of its own. */
  public static class Restocked extends Shelf implements Serializable {
    final String[] saved = {"a", "b"};

    public Restocked() { items.addAll(List.of(saved)); label = "set"; }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      items.addAll(List.of(saved));
    }

    @Override public String toString() { return items + label; }
  }

  /** Only makes a view, and leaves the items to be lost. */
  public static class OnlyViews extends Shelf implements Serializable {
    transient List<String> view = Collections.unmodifiableList(items);

    public OnlyViews() { items.add("kept"); }

    private void readObject(ObjectInputStream in) { view = Collections.unmodifiableList(items); }

    @Override public String toString() { items.add("more"); return view.toString(); }
  }

  public static class Ring {
    int[] cells = new int[4];
    int head;
    int size;

    void push(int value) { cells[(head + size++) % 4] = value; }
    int pop() { size--; int value = cells[head]; head = (head + 1) % 4; return value; }
  }

  /** Lays the ring out from cell 0 again, so the stored head would be wrong. */
  public static class SavedRing extends Ring implements Serializable {
    public SavedRing() { for (int i = 1; i <= 5; i++) { push(i); if (i < 4) pop(); } }

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.writeInt(size);
      for (int i = 0; i < size; i++) out.writeInt(cells[(head + i) % 4]);
    }

    private void readObject(ObjectInputStream in) throws IOException { for (int n = in.readInt(); n > 0; n--) push(in.readInt()); }

    @Override public String toString() { push(9); return pop() + " " + pop() + " " + pop(); }
  }

  public static class Service {
    final ExecutorService pool = Executors.newCachedThreadPool();
    int port;
  }

  /** Its superclass's constructor makes what cannot be copied. */
  public static class Served extends Service implements Serializable {
    public Served() { port = 80; }

    @Override public String toString() { return pool.isShutdown() + " " + port; }
  }

  public static class ServedWithACache extends Served {
    transient Object cache;
  }

  public abstract static class Starter {
    Starter() { start(); }

    abstract void start();
  }

  /** Its superclass's constructor sets up its transient field. */
  public static class Started extends Starter implements Serializable {
    transient List<String> cache;

    @Override void start() { cache = new ArrayList<>(); }
    @Override public String toString() { return "" + cache.add("x"); }
  }

  /** Writes its field by hand, and has no readObject. */
  public static class WritesOnly implements Serializable {
    int count = 7;

    private void writeObject(ObjectOutputStream out) throws IOException { out.writeInt(count); }

    @Override public String toString() { return "" + count; }
  }

  /** Writes its fields one way and reads them the other, which the JDK's format allows. */
  public static class Mixed implements Serializable {
    String first = "a";
    Crossed second = new Crossed();

    private void writeObject(ObjectOutputStream out) throws IOException { out.writeObject(first); out.writeObject(second); }
    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException { in.defaultReadObject(); }

    @Override public String toString() { return first + second.only; }
  }

  public static class Crossed implements Serializable {
    String only = "b";

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException { only = (String) in.readObject(); }
  }

  /** Resolves to a registered object, though a map in its own state leads back to it. */
  public static class Canonical implements Serializable {
    static final Map<String, Canonical> KNOWN = new HashMap<>();
    final Map<String, Object> links = new HashMap<>(Map.of("self", this));

    public Canonical() { KNOWN.put("it", this); }

    private Object readResolve() { return KNOWN.get("it"); }

    @Override public String toString() { return "" + (links.get("self") == this); }
  }

  /** Like Gson's JsonObject: a plain class whose field cannot hold what its value's writeReplace returns. */
  public static class Holder {
    final Narrow members = new Narrow();

    @Override public String toString() { return "" + members.count++; }
  }

  public static class Narrow implements Serializable {
    int count = 3;

    private Object writeReplace() { return new ArrayList<>(List.of(count)); }
  }

  public interface Replaceable extends Serializable { Object writeReplace(); }

  public record Replacer(String replacement) implements InvocationHandler, Serializable {
    @Override public Object invoke(Object proxy, Method method, Object[] arguments) { return replacement; }
  }

  public static Object replacedProxy() {
    return new Object[] {Proxy.newProxyInstance(Classic.class.getClassLoader(), new Class<?>[] {Replaceable.class}, new Replacer("instead"))};
  }

  /** Each link's value travels in a list that its hook fills and then empties, counted on from a thread-local. */
  public static class Link implements Serializable {
    static final ThreadLocal<int[]> COUNT = ThreadLocal.withInitial(() -> new int[1]);
    Link next;
    public final Object[] lock;
    final List<Integer> staging = new ArrayList<>();
    transient int value;

    Link(Link next, Object[] lock) { this.next = next; this.lock = lock; }

    public static Link chain(int length, boolean sharesLock) {
      Link head = null;
      for (int i = 0; i < length; i++) head = new Link(head, sharesLock && head != null ? head.lock : new Object[0]);
      COUNT.remove();
      return head;
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
      synchronized (lock) {
        staging.add(COUNT.get()[0]++);
        out.defaultWriteObject();
        staging.clear();
      }
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      synchronized (in) {
        in.defaultReadObject();
      }
      value = staging.remove(0);
    }

    public int countInOrder() {
      int count = 0;
      for (Link at = this; at != null && at.value == count; at = at.next) count++;
      return count;
    }
  }

  /** A thread keeps the two balances summing to zero, under the map's own lock. */
  public static class Bank implements AutoCloseable {
    public final Map<String, long[]> accounts = Collections.synchronizedMap(new HashMap<>());
    private volatile boolean isOpen = true;

    public Bank(int length) {
      accounts.put("a", new long[length]);
      accounts.put("b", new long[length]);
      Thread mover = new Thread(() -> {
        while (isOpen) {
          synchronized (accounts) { accounts.get("a")[0]++; accounts.get("b")[0]--; }
          Thread.yield();
        }
      });
      mover.setDaemon(true);
      mover.start();
    }

    @Override public void close() { isOpen = false; }
  }

  /** Adds to the collection that is being written. */
  public static class Meddler implements Serializable, Comparable<Meddler> {
    transient Collection<Object> home;

    public static Collection<Object> fill(Collection<Object> home) {
      for (int i = 0; i < 2; i++) {
        Meddler meddler = new Meddler();
        meddler.home = home;
        home.add(meddler);
      }
      return home;
    }

    private void writeObject(ObjectOutputStream out) { if (home != null) home.add(new Meddler()); }

    @Override public int compareTo(Meddler other) { return Integer.compare(hashCode(), other.hashCode()); }
  }

  /** A key that can be changed, with as poor a hash as it is told. */
  public static final class Key implements Serializable, Comparable<Key> {
    public int value;
    final int hashes;

    public Key(int value, int hashes) { this.value = value; this.hashes = hashes; }

    @Override public int hashCode() { return value % hashes; }
    @Override public boolean equals(Object other) { return other instanceof Key key && key.value == value; }
    @Override public int compareTo(Key other) { return Integer.compare(value, other.value); }
    @Override public String toString() { return "" + value; }
  }

  public static class Weak extends WeakHashMap<Object, Object> {
    final Object kept = "kept";

    /** Returns once the other keys are collected, and before the map has noticed. */
    public Weak() throws InterruptedException {
      put(kept, 1);
      for (int i = 0; i < 5; i++) put(new Object(), 1);
      System.gc();
      Thread.sleep(200);
    }
  }

  public static class Validated implements Serializable {
    final List<Object> log;
    final Validated next;
    final int number;

    public Validated(int count) { this(count, new ArrayList<>()); }

    Validated(int number, List<Object> log) {
      this.log = log;
      this.number = number;
      next = number == 0 ? null : new Validated(number - 1, log);
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeObject(ObjectStreamClass.lookup(Key.class));
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      log.add(((ObjectStreamClass) in.readObject()).getName());
      in.registerValidation(() -> log.add(number), number % 2);
    }

    @Override public String toString() { return "" + log; }
  }

  public static class KeepsItsList implements Serializable {
    transient List<String> items = new ArrayList<>(List.of("a", "b"));

    public Iterator<String> iterator() {
      Iterator<String> inner = items.iterator();
      return new Iterator<>() {
        @Override public boolean hasNext() { return !items.isEmpty() && inner.hasNext(); }
        @Override public String next() { return inner.next(); }
        @Override public void remove() { inner.remove(); }
      };
    }

    private void writeObject(ObjectOutputStream out) throws IOException { out.writeObject(items); }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      items = (List<String>) in.readObject();
    }

    @Override public String toString() { return "" + items; }
  }
}
