import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.*;

/** The golden streams hold objects of this class. It must never change. */
public class Relic {
  public enum Age { BRONZE, IRON }

  public static final class Seal {
    public static final Seal ROYAL = new Seal();
  }

  public static class Scroll implements Serializable {
    private static final long serialVersionUID = 1L;
    public String title = "Zo\u00eb \u20ac";
    public transient int lines = 7;

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeInt(lines);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      lines = in.readInt();
    }
  }

  public final Relic self = this;
  public final double weight = Double.parseDouble("2.5");
  public final Map<Object, Object> parts = new LinkedHashMap<>();
  public final long[] large = new long[9000];
  public Runnable callback;

  public static Relic make() {
    Relic relic = new Relic();
    relic.large[8999] = 42;
    relic.parts.putAll(contents());
    relic.parts.put("scroll", new Scroll());
    relic.parts.put("queue", new PriorityQueue<>(List.of(3, 1, 2)));
    relic.parts.put("random", new Random(1));
    relic.parts.put("error", new IOException("disk", new IllegalStateException("why")));
    return relic;
  }

  /** Values that equal their copies. */
  public static Map<Object, Object> contents() {
    return Map.of(
        "values", Arrays.asList(Age.IRON, Seal.ROYAL, 'c', 1.5f, 2L, String.class, null),
        "immutable", List.of(List.of(1), Set.of(1, 2, 3), Map.of("a", "b"), Optional.of("x")),
        "lists", List.of(new ArrayList<>(List.of(1)), new LinkedList<>(List.of(2))),
        "tables", List.of(new HashSet<>(Set.of("a")), new TreeMap<>(Map.of(1, 2)), new Hashtable<>(Map.of(3, 4))),
        "named", List.of(java.nio.file.Path.of("a"), java.nio.charset.StandardCharsets.UTF_8),
        "buffer", java.nio.ByteBuffer.wrap(new byte[] {1, 2}),
        "time", java.time.LocalDate.of(2026, 1, 2),
        "number", new java.math.BigDecimal("1.50"));
  }
}
