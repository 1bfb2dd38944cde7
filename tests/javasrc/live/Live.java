package live;

import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Classes that hold what cannot be copied. A thread stands for any connection. */
public class Live {
  public static class Client {
    public int score = 9;
    public long handle = 77;
    public List<String> cache = new ArrayList<>(List.of("kept"));
    public Thread reader;
    public Object other;

    public void connect(String name) { reader = new Thread(name); }
    @Override public String toString() { return score + " " + (reader == null ? null : reader.getName()); }
  }

  public static class Heir extends Client {
    public Thread writer = new Thread("writer");
  }

  /** Several ways lead to one thread, and one leads through another class of the application's. */
  public static class Tangle {
    public final Thread direct = new Thread("direct");
    public final List<Object> listed = new ArrayList<>(List.of(direct));
    public final List<Object> sameList = listed;
    public final Supplier<String> captured = direct::getName;
    public final Map<String, Client> clients = new HashMap<>(Map.of("one", new Client()));
    public final String harmless = "text";

    public Tangle() { clients.get("one").connect("one"); }
  }

  public static class Hooked implements Serializable {
    private static final long serialVersionUID = 1L;
    public int score = 9;
    public Thread reader = new Thread("reader");
    public transient Object self;

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeObject(reader);
      out.writeObject(this);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      reader = (Thread) in.readObject();
      self = in.readObject();
    }
  }

  public static class External implements Externalizable {
    private static final long serialVersionUID = 1L;
    public int score = 9;
    public Thread reader;

    @Override
    public void writeExternal(ObjectOutput out) throws IOException {
      out.writeInt(score);
      out.writeObject(reader);
    }

    @Override
    public void readExternal(ObjectInput in) throws IOException, ClassNotFoundException {
      score = in.readInt();
      reader = (Thread) in.readObject();
    }
  }
}
