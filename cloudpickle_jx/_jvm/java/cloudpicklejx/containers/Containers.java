package cloudpicklejx.containers;

import cloudpicklejx.objects.Layer;
import java.util.ArrayList;
import java.util.PriorityQueue;

/**
 * The JDK containers that are not left to their own hooks. Those hash or compare their elements
 * before a cycle has finished them, and size their tables anew, which changes iteration order.
 */
public final class Containers {
  private static final String IMMUTABLE = "java.util.ImmutableCollections$";

  private Containers() {}

  /** The layer that stands for this JDK class and all above it, or null. */
  public static Layer layerFor(Class<?> type) {
    if (type == ArrayList.class) {
      return new ArrayBackedLayer(type, "elementData", "size", "modCount");
    }
    if (type == PriorityQueue.class) {
      return new ArrayBackedLayer(type, "queue", "size", "comparator");
    }
    String name = type.getName();
    if (name.equals(IMMUTABLE + "ListN")) {
      return new ArrayBackedLayer(type, "elements", null, "allowNulls");
    }
    Table.Kind kind = Table.Kind.of(name);
    return kind == null ? null : new TableLayer(type, kind);
  }
}
