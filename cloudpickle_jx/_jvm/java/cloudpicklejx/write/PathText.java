package cloudpicklejx.write;

import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.ScalarCodec;
import java.util.List;
import java.util.Map;

/** Spells a chain of objects as fields, indexes and keys. It runs only for an error message. */
public final class PathText {
  private static final int SHOWN = 12;
  private static final int KEY_LENGTH = 60;

  private PathText() {}

  public static String of(List<Object> chain) {
    StringBuilder text = new StringBuilder();
    int steps = chain.size() - 1;
    for (int i = 0; i < steps; i++) {
      if (i == SHOWN && steps > 2 * SHOWN) {
        text.append("<").append(steps - 2 * SHOWN).append(" more steps>");
        i = steps - SHOWN;
      }
      text.append(step(chain.get(i), chain.get(i + 1)));
    }
    return text.toString();
  }

  private static String step(Object parent, Object child) {
    if (!Classes.isJdk(parent.getClass()) || !(parent instanceof Map || parent instanceof Iterable)) {
      for (InstanceField field : InstanceField.allOf(parent.getClass())) {
        if (field.width == 0 && field.get(parent) == child) {
          return "." + field.name;
        }
      }
    }
    try {
      return element(parent, child);
    } catch (RuntimeException e) {
      return ".<hidden>";
    }
  }

  private static String element(Object parent, Object child) {
    if (parent instanceof Map) {
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) parent).entrySet()) {
        if (entry.getKey() == child) {
          return ".<key>";
        }
        if (entry.getValue() == child) {
          return "[" + key(entry.getKey()) + "]";
        }
      }
    }
    Object[] items =
        parent instanceof java.util.Collection
            ? ((java.util.Collection<?>) parent).toArray()
            : parent instanceof Object[] ? (Object[]) parent : new Object[0];
    for (int i = 0; i < items.length; i++) {
      if (items[i] == child) {
        return "[" + i + "]";
      }
    }
    // A wrapper around another collection, or something that a hook made up.
    return "";
  }

  /** Only plain keys are shown: another's toString could print its fields. */
  private static String key(Object key) {
    if (key instanceof String) {
      String text = (String) key;
      return "'" + (text.length() > KEY_LENGTH ? text.substring(0, KEY_LENGTH) + "..." : text) + "'";
    }
    if (key instanceof Enum) {
      return ((Enum<?>) key).name();
    }
    boolean plain = key == null || ScalarCodec.covers(key.getClass());
    return plain ? String.valueOf(key) : "<" + key.getClass().getTypeName() + ">";
  }
}
