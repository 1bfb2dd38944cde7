import java.io.*;
import java.util.*;
import java.util.concurrent.*;

/** The ways in which format version 2 stored plain superclasses. Golden streams hold one, so it must never change. */
@SuppressWarnings("serial")
public class Bequest {
  static class Shelf {
    final List<String> items = new ArrayList<>();
    String label = "new";
  }

  /** Its hook rebuilds the items from a field of its own, and knows nothing of the label. */
  static class Restocked extends Shelf implements Serializable {
    final String[] saved = {"a", "b"};

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      items.addAll(List.of(saved));
    }
  }

  /** Its hook only makes a view of the items. */
  static class Viewed extends Shelf implements Serializable {
    transient List<String> view = Collections.unmodifiableList(items);

    private void readObject(ObjectInputStream in) {
      view = Collections.unmodifiableList(items);
    }
  }

  /** Has no hook, but a reader's hook adds to its items. */
  static class Model extends Shelf implements Serializable {}

  static class Reader implements Serializable {
    final Model model = new Model();

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      model.items.add("reader");
    }
  }

  static class Service {
    final ExecutorService pool = Executors.newCachedThreadPool();
    int port;
  }

  /** Its superclass's constructor makes what cannot be copied. */
  static class Served extends Service implements Serializable {}

  final Restocked restocked = new Restocked();
  final Viewed viewed = new Viewed();
  final Reader reader = new Reader();
  final Served served = new Served();

  public Bequest() {
    restocked.items.addAll(List.of(restocked.saved));
    viewed.items.add("kept");
    reader.model.items.add("reader");
    restocked.label = viewed.label = reader.model.label = "set";
    served.port = 80;
  }

  /** Uses every part. A copy gives what the original does. */
  public String use() {
    viewed.items.add("more");
    return List.of(
            restocked.items, restocked.label, viewed.view, viewed.label, reader.model.items, reader.model.label,
            served.pool.isShutdown(), served.port)
        .toString();
  }
}
