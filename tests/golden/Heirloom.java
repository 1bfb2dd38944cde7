import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.*;
import java.util.function.IntUnaryOperator;

/** The kinds of record that format version 2 added. Golden streams hold one, so it must never change. */
public class Heirloom {
  public static final class Family {
    private static Family only;
    int members;

    public static Family get() { return only == null ? only = new Family() : only; }
  }

  public static class Shelf {
    final List<String> items = new ArrayList<>();
    String label;
  }

  public static class Stocked extends Shelf implements Serializable {
    private static final long serialVersionUID = 1L;

    private void writeObject(ObjectOutputStream out) throws IOException { out.writeObject(items.get(0)); }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      items.add((String) in.readObject());
    }
  }

  static int made;

  final int number = ++made;
  final Family family = Family.get();
  final IntUnaryOperator scale = value -> value * number;
  final TreeSet<String> names = new TreeSet<>(List.of("a", "x"));
  final SortedSet<String> early = names.headSet("m");
  final Map<Long, String> crowded = new HashMap<>();
  final Properties properties = new Properties();
  final ThreadLocal<String> local = new ThreadLocal<>();
  final Stocked stocked = new Stocked();
  final Iterator<String> halfWay = new LinkedHashSet<>(List.of("first", "second")).iterator();

  public Heirloom() {
    for (long i = 0; i < 12; i++) crowded.put(i * 5 % 12 * 0x100000001L, "" + i);
    properties.setProperty("key", "value");
    local.set("mine");
    stocked.items.add("vase");
    stocked.label = "top";
    family.members = 3;
    halfWay.next();
  }

  /** Uses every part. A copy in a fresh JVM gives what the original does. */
  public String use() {
    names.add("b");
    return List.of(
            family == Family.get(), family.members, scale.applyAsInt(7), early, crowded.values(), properties, local.get(),
            stocked.items, stocked.label, halfWay.next(), made)
        .toString();
  }
}
