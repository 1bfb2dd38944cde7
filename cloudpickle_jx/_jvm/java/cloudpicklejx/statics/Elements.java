package cloudpicklejx.statics;

import cloudpicklejx.Jdk;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Reads arrays of objects, collections and maps alike. */
public final class Elements {
  private Elements() {}

  public static boolean isContainer(Class<?> type) {
    return Object[].class.isAssignableFrom(type) || Collection.class.isAssignableFrom(type)
        || Map.class.isAssignableFrom(type);
  }

  /** Whether an object's elements can be listed without running code that may do more, such as load them. */
  public static boolean areReadable(Object object) {
    Class<?> type = object.getClass();
    return isContainer(type)
        && (type.isArray()
            || Jdk.owns(type)
            || Jdk.owns(type.getSuperclass()) && !Modifier.isAbstract(type.getSuperclass().getModifiers())
                && isContainer(type.getSuperclass())
            || Values.of(type).isImmutableCollection);
  }

  /** In a new array. For a map, each key and then its value. */
  public static Object[] of(Object container) {
    if (!(container instanceof Map)) {
      return container instanceof Object[] ? ((Object[]) container).clone() : ((Collection<?>) container).toArray();
    }
    List<Object> items = new ArrayList<>();
    for (Map.Entry<?, ?> entry : ((Map<?, ?>) container).entrySet()) {
      items.add(entry.getKey());
      items.add(entry.getValue());
    }
    return items.toArray();
  }

  public static int count(Object container) {
    return container instanceof Object[]
        ? ((Object[]) container).length
        : container instanceof Map ? ((Map<?, ?>) container).size() : ((Collection<?>) container).size();
  }

  /** Null unless it is an array or a list, and has that position. */
  public static Object at(Object container, int index) {
    if (index < 0 || index >= count(container)) {
      return null;
    }
    return container instanceof Object[] ? ((Object[]) container)[index]
        : container instanceof List ? ((List<?>) container).get(index) : null;
  }
}
