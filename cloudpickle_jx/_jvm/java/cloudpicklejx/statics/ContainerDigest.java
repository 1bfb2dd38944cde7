package cloudpicklejx.statics;

import cloudpicklejx.access.InstanceField;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Map;

/**
 * Sums up what static arrays and collections hold, so that two JVMs can tell a lookup table from a cache.
 *
 * <p>The digest goes into streams. So it has few bits, and of text and bytes it counts only whether they are there.
 */
final class ContainerDigest {
  /** A larger container is taken for a cache without a look, which bounds what a dump costs. */
  private static final int LARGEST = 1 << 14;

  private static final int MOST_DEPTH = 3;

  private ContainerDigest() {}

  static boolean covers(Object held) {
    return held == null || isContainer(held) && sizeOf(held) <= LARGEST;
  }

  static int of(List<StaticField> fields) {
    long digest = 0;
    for (StaticField field : fields) {
      try {
        digest = mix(digest + of(field.get(), 0));
      } catch (RuntimeException e) {
        // Another thread is changing it, or it cannot list its elements.
        digest++;
      }
    }
    return (int) (digest >>> 44);
  }

  private static long of(Object held, int depth) {
    if (held == null || held instanceof String || depth > MOST_DEPTH) {
      return held == null ? 0 : 1;
    }
    if (held instanceof Enum) {
      return ((Enum<?>) held).name().hashCode();
    }
    if (held instanceof Boolean || FlatState.isSetting(held.getClass())) {
      return held.hashCode();
    }
    if (FlatState.isCounter(held.getClass())) {
      return ((Number) held).longValue();
    }
    if (isContainer(held)) {
      return sizeOf(held) > LARGEST ? sizeOf(held) : ofElements(held, depth);
    }
    Values values = Values.of(held.getClass());
    long digest = 1;
    for (int i = 0; i < values.fields.length; i++) {
      InstanceField field = values.fields[i];
      if (!values.isCachedHash(i)) {
        // An element's references may lead anywhere, so they count only by being set.
        digest += mix(field.name.hashCode() + (field.width != 0 ? field.bits(held) : field.get(held) == null ? 0 : 1));
      }
    }
    return digest;
  }

  private static long ofElements(Object container, int depth) {
    Object items = container.getClass().isArray() ? container : StaticContainer.itemsOf(container);
    boolean isOrdered = items == container || container instanceof List;
    int length = Array.getLength(items);
    long digest = 1 + length;
    for (int i = 0; i < length; i++) {
      long place = isOrdered ? i : container instanceof Map ? itemAt(items, i++, depth) : 0;
      digest += mix(mix(place) + itemAt(items, i, depth));
    }
    return digest;
  }

  private static long itemAt(Object items, int index, int depth) {
    if (items instanceof Object[]) {
      return of(((Object[]) items)[index], depth + 1);
    }
    if (items instanceof int[]) {
      return ((int[]) items)[index];
    }
    if (items instanceof long[]) {
      return ((long[]) items)[index];
    }
    if (items instanceof boolean[]) {
      return ((boolean[]) items)[index] ? 1 : 0;
    }
    double number = items instanceof double[] ? ((double[]) items)[index] : Array.getDouble(items, index);
    // Math's functions may differ in the last place between JVMs.
    return items instanceof byte[] || items instanceof char[] ? number == 0 ? 0 : 1
                                                              : Float.floatToIntBits((float) number);
  }

  private static boolean isContainer(Object held) {
    return held.getClass().isArray() || StaticContainer.isReadable(held);
  }

  private static int sizeOf(Object container) {
    return container.getClass().isArray() ? Array.getLength(container) : StaticContainer.sizeOf(container);
  }

  private static long mix(long bits) {
    long mixed = (bits ^ bits >>> 32) * 0x9E3779B97F4A7C15L + 1;
    return (mixed ^ mixed >>> 29) * 0x9E3779B97F4A7C15L;
  }
}
