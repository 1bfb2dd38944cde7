package cloudpicklejx.version2;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.statics.Elements;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.Values;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Sums up a class's static arrays and collections. Its stored numbers apply only if the writer's sum agrees. */
final class ContainerDigest {
  private static final int LARGEST = 1 << 14;
  private static final int MOST_DEPTH = 3;
  private static final Pattern CACHED_HASH = Pattern.compile("(?i)_?(cached)?hash(code|value)?_?");

  private ContainerDigest() {}

  static int of(Class<?> owner) {
    long digest = 0;
    for (StaticField field : StaticField.declaredBy(owner)) {
      Class<?> held = field.isFinal && field.width == 0 && field.get() != null ? field.get().getClass() : field.type;
      try {
        digest = held.isArray() || Elements.isContainer(held) ? mix(digest + of(field.get(), 0)) : digest;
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
    if (held instanceof Boolean || StoredValue.isReplaced(held.getClass())) {
      return held.hashCode();
    }
    if (held instanceof Number && held.getClass().getPackageName().equals("java.util.concurrent.atomic")) {
      return ((Number) held).longValue();
    }
    if (isContainer(held)) {
      return sizeOf(held) > LARGEST ? sizeOf(held) : ofElements(held, depth);
    }
    long digest = 1;
    for (InstanceField field : Values.of(held.getClass()).fields) {
      if (field.type() != int.class || !CACHED_HASH.matcher(field.name).matches()) {
        // An element's references may lead anywhere, so they count only by being set.
        digest += mix(field.name.hashCode() + (field.width != 0 ? field.bits(held) : field.get(held) == null ? 0 : 1));
      }
    }
    return digest;
  }

  private static long ofElements(Object container, int depth) {
    Object items = container.getClass().isArray() ? container : Elements.of(container);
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
    return held.getClass().isArray() || Elements.areReadable(held);
  }

  private static int sizeOf(Object container) {
    return container.getClass().isArray() ? Array.getLength(container) : Elements.count(container);
  }

  private static long mix(long bits) {
    long mixed = (bits ^ bits >>> 32) * 0x9E3779B97F4A7C15L + 1;
    return (mixed ^ mixed >>> 29) * 0x9E3779B97F4A7C15L;
  }
}
