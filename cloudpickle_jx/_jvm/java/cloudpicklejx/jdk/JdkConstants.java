package cloudpicklejx.jdk;

import cloudpicklejx.access.NamedFields;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.IdentityHashMap;
import java.util.Map;

/** Picks out the objects that a JDK class keeps in static final fields, since its code compares them with ==. */
public final class JdkConstants extends Chooser {
  static final String NAME = "#jdk-constant";
  static final Codec CODEC = new ByField();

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

  private JdkConstants(Codec usual) {
    super(usual);
  }

  /** The codec itself, if the class has no constants. */
  static Codec around(Class<?> type, Codec usual) {
    return BY_CLASS.get(type).isEmpty() ? usual : new JdkConstants(usual);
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

  @Override
  Codec exceptionFor(Object object) {
    return BY_CLASS.get(object.getClass()).containsKey(object) ? CODEC : null;
  }

  private static final class ByField extends Codec {
    ByField() {
      super(NAME);
    }

    @Override
    public boolean isValue() {
      return true;
    }

    @Override
    public void write(Object object, RecordWriter out) {
      Field field = BY_CLASS.get(object.getClass()).get(object);
      out.writeClass(field.getDeclaringClass());
      out.data.writeString(field.getName());
    }

    @Override
    public Object create(RecordReader in) {
      return NamedFields.constant(in.readClass(), in.readString());
    }
  }
}
