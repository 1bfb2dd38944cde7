package cloudpicklejx.codec;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.Primitives;
import java.util.Set;

/** Strings and boxed primitives. */
public final class ScalarCodec extends Codec {
  private static final Set<Class<?>> TYPES =
      Set.of(
          String.class, Boolean.class, Byte.class, Character.class, Short.class, Integer.class,
          Long.class, Float.class, Double.class);

  private final InstanceField value;

  public ScalarCodec(Class<?> type) {
    super(type);
    value = type == String.class ? null : InstanceField.find(type, "value");
  }

  public static boolean covers(Class<?> type) {
    return TYPES.contains(type);
  }

  /** Whether a field of this type holds nothing that can change: a primitive, a scalar or an enum constant. */
  public static boolean holdsOnlyValues(Class<?> type) {
    return type.isPrimitive() || type.isEnum() || covers(type);
  }

  /** Whether it is null, a scalar or an enum constant. */
  public static boolean isValue(Object object) {
    return object == null || object instanceof Enum || covers(object.getClass());
  }

  @Override
  public boolean isValue() {
    return true;
  }

  @Override
  public boolean isUniform() {
    return true;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    if (value == null) {
      out.data.writeString((String) object);
    } else {
      out.data.writeBits(value.bits(object), value.width);
    }
  }

  @Override
  public Object create(RecordReader in) {
    return value == null ? in.readString() : Primitives.valueOf(in.readBits(value.width), value.typeName);
  }
}
