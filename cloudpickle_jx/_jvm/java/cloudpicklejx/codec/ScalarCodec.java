package cloudpicklejx.codec;

import cloudpicklejx.access.InstanceField;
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
    if (value == null) {
      return in.readString();
    }
    long bits = in.readBits(value.width);
    // Boxing goes through valueOf, which keeps Boolean.TRUE and the small numbers canonical.
    switch (value.typeName) {
      case "boolean": return bits != 0;
      case "byte": return (byte) bits;
      case "char": return (char) bits;
      case "short": return (short) bits;
      case "int": return (int) bits;
      case "float": return Float.intBitsToFloat((int) bits);
      case "double": return Double.longBitsToDouble(bits);
      default: return bits;
    }
  }
}
