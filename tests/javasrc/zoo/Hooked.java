package zoo;

import java.io.*;
import java.util.*;

/** Classes that use each part of the Serializable contract. */
@SuppressWarnings("serial")
public final class Hooked {
  private Hooked() {}

  public static class Box implements Serializable {
    public Object value;
    public Object other;
    public transient int scratch;

    public Box(Object value) { this.value = value; }
  }

  /** Writes its value by hand, among primitives of every kind. */
  public static class Manual implements Serializable {
    public transient Object value;
    public transient String seen;
    public Object other;

    public Manual(Object value) { this.value = value; }

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeInt(0x01020304);
      out.writeUTF("h\u00e9");
      out.writeDouble(-1.5);
      out.writeShort(-2);
      out.writeObject(value);
      out.writeLong(-9);
      out.writeObject("never read");
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      byte[] four = new byte[4];
      in.readFully(four);
      seen = Arrays.toString(four) + in.readUTF() + in.readDouble() + in.readShort();
      value = in.readObject();
      try {
        if (!(value instanceof Manual)) in.readObject();
      } catch (OptionalDataException e) {
        seen += " " + e.length;
      }
    }
  }

  public static class Renamed implements Serializable {
    private static final ObjectStreamField[] serialPersistentFields = {
      new ObjectStreamField("cents", long.class), new ObjectStreamField("note", String.class)
    };
    public double euros;

    private void writeObject(ObjectOutputStream out) throws IOException {
      ObjectOutputStream.PutField fields = out.putFields();
      fields.put("cents", Math.round(euros * 100));
      out.writeFields();
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      euros = in.readFields().get("cents", 0L) / 100.0;
    }
  }

  public static class External implements Externalizable {
    public Object value;
    public Object other;
    public boolean constructed;

    public External() { constructed = true; }
    public External(Object value) { this.value = value; }

    @Override public void writeExternal(ObjectOutput out) throws IOException {
      out.writeObject(value);
      out.writeObject(other);
    }

    @Override public void readExternal(ObjectInput in) throws IOException, ClassNotFoundException {
      value = in.readObject();
      other = in.readObject();
    }
  }

  /** Travels as a serialization proxy. */
  public static final class Proxied implements Serializable {
    public final Object value;
    public final boolean rebuilt;

    public Proxied(Object value) { this(value, false); }
    private Proxied(Object value, boolean rebuilt) { this.value = value; this.rebuilt = rebuilt; }

    private Object writeReplace() { return new Form(new Object[] {value}); }

    private record Form(Object[] values) implements Serializable {
      private Object readResolve() { return new Proxied(values[0], true); }
    }
  }

  public static final class Singleton implements Serializable {
    public static final Singleton ONLY = new Singleton();
    public int uses;

    private Object readResolve() { return ONLY; }
  }

  /** Its children's hooks count on its own having started, as they can in the JDK. */
  public static final class Parent implements Serializable {
    public final List<Child> children = new ArrayList<>();
    public transient List<Child> registered;
    public transient boolean validated;

    public void adopt() { children.add(new Child(this)); }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      registered = new ArrayList<>();
      in.registerValidation(() -> validated = registered.size() == children.size(), 0);
      in.defaultReadObject();
    }
  }

  public static final class Child implements Serializable {
    public final Parent parent;

    Child(Parent parent) { this.parent = parent; }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      parent.registered.add(this);
    }
  }

  /** Looks keys up in its hook, though they lead back to it. */
  public static final class Index implements Serializable {
    public final Set<Object> keys = new HashSet<>();
    public transient int found;

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      for (Object key : keys) found += keys.contains(key) ? 1 : 0;
    }
  }

  /** Builds a hash table of its own from what it reads. */
  public static final class Registry implements Serializable {
    public transient Set<Object> keys = new HashSet<>();

    private void writeObject(ObjectOutputStream out) throws IOException {
      for (Object key : keys) out.writeObject(key);
      out.writeObject(null);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      keys = new HashSet<>();
      for (Object key = in.readObject(); key != null; key = in.readObject()) keys.add(key);
    }
  }

  /** Reuses one array and one list for what it writes. */
  public static final class Reusing implements Serializable {
    public transient List<Object> read = new ArrayList<>();
    public transient int last;

    private void writeObject(ObjectOutputStream out) throws IOException {
      int[] buffer = new int[20_000];
      for (int i = 1; i <= 2; i++) {
        buffer[0] = i;
        out.writeUnshared(buffer);
      }
      List<String> scratch = new ArrayList<>(List.of("kept"));
      out.writeObject(scratch);
      scratch.clear();
      out.writeObject(buffer);
      buffer[0] = 0;
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      read = List.of(((int[]) in.readUnshared())[0], ((int[]) in.readUnshared())[0], in.readObject());
      last = ((int[]) in.readObject())[0];
    }
  }

  public static class Heir extends Plain.Base implements Serializable {
    public transient int levelAtLoad;

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      levelAtLoad = baseLevel() + log.size();
    }
  }

  /** Saves its plain superclass's state itself, as books on Java advise. */
  public static class CarefulHeir extends Plain.Base implements Serializable {
    private void writeObject(ObjectOutputStream out) throws IOException {
      out.writeInt(baseLevel());
    }

    private void readObject(ObjectInputStream in) throws IOException {
      for (int level = in.readInt(); level > 1; level--) promote();
    }
  }

  public static final class Unwilling implements Serializable {
    private void writeObject(ObjectOutputStream out) throws IOException {
      throw new NotSerializableException("not today");
    }
  }

  public static final class Unreadable implements Serializable {
    private void readObject(ObjectInputStream in) throws IOException {
      throw new InvalidObjectException("use the factory");
    }
  }

  /** Keeps its thread out of the stream. */
  public static final class Service implements Serializable {
    public transient Thread poller = new Thread();
    public int port = 80;
  }

  public static Object chain(String kind, int length) {
    Object head = null;
    for (int i = 0; i < length; i++) {
      head = switch (kind) {
        case "fields" -> new Box(head);
        case "hooks" -> new Manual(head);
        case "external" -> new External(head);
        case "proxies" -> new Proxied(head);
        case "plain" -> new Plain.Box(head);
        case "maps" -> new HashMap<>(Collections.singletonMap("next", head));
        default -> new LinkedList<>(Collections.singletonList(head));
      };
    }
    return head;
  }

  public static int length(Object head) throws ReflectiveOperationException {
    int length = 0;
    for (Object link = head; link != null; length++) {
      link = link instanceof Map<?, ?> map ? map.get("next")
          : link instanceof List<?> list ? list.get(0)
          : link.getClass().getField("value").get(link);
    }
    return length;
  }
}
