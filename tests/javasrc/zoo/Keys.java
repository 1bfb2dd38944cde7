package zoo;

import java.io.*;
import java.util.*;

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

  /** Needs a reducer. */
  public static final class Wire {
    public final Plain.Box value;
    private final Thread reader = new Thread();

    public Wire(Plain.Box value) { this.value = value; }
  }
}
