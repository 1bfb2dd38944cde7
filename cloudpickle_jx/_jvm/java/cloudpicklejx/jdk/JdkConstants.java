package cloudpicklejx.jdk;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.NamedFields;
import java.io.Closeable;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.concurrent.Executor;

/** The objects that a JDK class keeps in static final fields go by their field, since its code compares them with ==. */
final class JdkConstants {
  private static final ClassValue<Map<Object, Field>> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Map<Object, Field> computeValue(Class<?> type) {
          Map<Object, Field> constants = new IdentityHashMap<>();
          for (Class<?> outer = type; outer != null; outer = outer.getEnclosingClass()) {
            for (Class<?> owner = outer; owner != null; owner = owner.getSuperclass()) {
              collect(owner, type, constants);
            }
          }
          return constants;
        }
      };

  private JdkConstants() {}

  /** A Serializable class sees to its own constants. An executor or a stream in such a field is in use, and no constant. */
  static Map<Object, Field> of(Class<?> type) {
    boolean mayHaveSome =
        Jdk.owns(type) && type != Object.class && !Serializable.class.isAssignableFrom(type)
            && !Executor.class.isAssignableFrom(type) && !Closeable.class.isAssignableFrom(type);
    return mayHaveSome ? BY_CLASS.get(type) : Map.of();
  }

  private static void collect(Class<?> owner, Class<?> type, Map<Object, Field> constants) {
    for (Field field : owner.getDeclaredFields()) {
      int modifiers = field.getModifiers();
      if (Modifier.isStatic(modifiers) && Modifier.isFinal(modifiers) && field.getType().isAssignableFrom(type)) {
        Object value = NamedFields.constant(owner, field.getName());
        if (type.isInstance(value)) {
          constants.putIfAbsent(value, field);
        }
      }
    }
  }
}
