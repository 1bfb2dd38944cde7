package cloudpicklejx.statics;

import cloudpicklejx.Jdk;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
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

  /** The classes that a field declares for its elements, at any depth; or for its object, if that is no container. */
  static List<Class<?>> typesIn(Field field) {
    List<Class<?>> types = new ArrayList<>(2);
    try {
      addTypes(isContainer(field.getType()) ? field.getGenericType() : field.getType(), types);
    } catch (TypeNotPresentException | LinkageError e) {
      // It holds objects of an optional library that is absent.
    }
    return types;
  }

  private static void addTypes(Type type, List<Class<?>> types) {
    if (type instanceof GenericArrayType) {
      addTypes(((GenericArrayType) type).getGenericComponentType(), types);
    } else if (type instanceof WildcardType) {
      addTypes(((WildcardType) type).getUpperBounds()[0], types);
    } else if (type instanceof ParameterizedType) {
      Class<?> raw = (Class<?>) ((ParameterizedType) type).getRawType();
      for (Type part : isContainer(raw) ? ((ParameterizedType) type).getActualTypeArguments() : new Type[] {raw}) {
        addTypes(part, types);
      }
    } else if (type instanceof Class && ((Class<?>) type).isArray()) {
      addTypes(((Class<?>) type).getComponentType(), types);
    } else {
      types.add(type instanceof Class && !isContainer((Class<?>) type) ? (Class<?>) type : Object.class);
    }
  }
}
