package zoo;

import java.io.*;
import java.util.*;
import java.util.concurrent.ConcurrentSkipListSet;

/** Keys whose hashes are not there yet while a cycle through them is being loaded. */
@SuppressWarnings("serial")
public final class Keys {
  private Keys() {}

  /** Its hook restores its name only after all that it refers to. */
  public static final class Late implements Serializable, Comparable<Late> {
    public Object value;
    public Object other;
    private transient String name;

    public Late(String name) { this.name = name; }

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeUTF(name);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      name = in.readUTF();
    }

    public String name() { return name; }
    @Override public int hashCode() { return Objects.hashCode(name); }
    @Override public boolean equals(Object o) { return o instanceof Late late && Objects.equals(late.name, name); }
    @Override public int compareTo(Late late) { return name.compareTo(late.name); }
  }

  /** Hashes on whether a set finds a key, so it is right only once that set has been repaired. */
  public static final class Dependent {
    public final Late value;
    public final Set<Late> other = new HashSet<>();

    public Dependent(String name) { value = new Late(name); other.add(value); }

    @Override public int hashCode() { return other.contains(value) ? value.hashCode() : 0; }
    @Override public boolean equals(Object o) { return o instanceof Dependent key && key.value.equals(value); }
  }

  /** Has no hook. The JDK's streams set its name only after all that it refers to. */
  public static final class Named implements Serializable {
    public Object value;
    public Object other;
    private final String name;

    public Named(String name) { this.name = name; }

    public String name() { return name; }
    @Override public int hashCode() { return Objects.hashCode(name); }
    @Override public boolean equals(Object o) { return o instanceof Named key && Objects.equals(key.name, name); }
  }

  /** Hashes on what it holds, once. A copy has to work that out again. */
  public static final class Remembering implements Serializable {
    public final Object value;
    private transient Integer hash;

    public Remembering(Object value) { this.value = value; }

    @Override public int hashCode() { return hash != null ? hash : (hash = value.hashCode()); }
    @Override public boolean equals(Object o) { return o instanceof Remembering key && key.value.equals(value); }
  }

  /** Its hook hashes the keys into a table that no later check can see. */
  public static final class Rehashing implements Serializable {
    public transient Set<Object> value = new LinkedHashSet<>();

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.writeInt(value.size());
      for (Object key : value) out.writeObject(key);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      value = new LinkedHashSet<>();
      for (int left = in.readInt(); left > 0; left--) value.add(in.readObject());
    }
  }

  /** Its hook searches a set that could not be built when it was read, as its key was half-way through its own hook. */
  public static final class Searcher implements Serializable {
    public Object value;
    public Object other;
    private final Late key = new Late("sought");
    private final Set<Late> keys = new ConcurrentSkipListSet<>(List.of(new Late("another"), key));
    private transient boolean hasFound = true;

    public Searcher() { key.value = keys; key.other = this; }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      hasFound = keys.contains(key);
    }

    public String name() { return "found: " + hasFound; }
  }

  /** A table of the application's own that keeps its order, even for keys that hash by identity. */
  public static final class Ordered extends AbstractSet<Object> {
    private final List<Object> order = new ArrayList<>();
    private final List<Integer> hashes = new ArrayList<>();

    @Override public boolean contains(Object o) { return hashes.contains(o.hashCode()) && order.contains(o); }
    @Override public boolean add(Object o) { return !contains(o) && order.add(o) && hashes.add(o.hashCode()); }
    @Override public void clear() { order.clear(); hashes.clear(); }
    @Override public int size() { return order.size(); }
    @Override public Iterator<Object> iterator() { return order.iterator(); }
  }

  /** Needs a reducer. */
  public static final class Wire {
    public final Plain.Box value;
    private final Thread reader = new Thread();

    public Wire(Plain.Box value) { this.value = value; }
  }
}
