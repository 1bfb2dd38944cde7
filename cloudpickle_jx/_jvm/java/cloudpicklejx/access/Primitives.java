package cloudpicklejx.access;

import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.util.List;

/** Converts between Java's kinds of number, and between a primitive and the bits that a stream holds of it. */
public final class Primitives {
  public static final List<Class<?>> TYPES =
      List.of(boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class);

  private Primitives() {}

  /** Boxing keeps Boolean.TRUE and the small numbers canonical. */
  public static Object valueOf(long bits, String typeName) {
    switch (typeName) {
      case "boolean": return bits != 0;
      case "byte": return (byte) bits;
      case "short": return (short) bits;
      case "char": return (char) bits;
      case "int": return (int) bits;
      case "float": return Float.intBitsToFloat((int) bits);
      case "double": return Double.longBitsToDouble(bits);
      default: return bits;
    }
  }

  static long bitsOf(Object boxed) {
    if (boxed instanceof Float) {
      return Float.floatToRawIntBits((Float) boxed);
    }
    if (boxed instanceof Double) {
      return Double.doubleToRawLongBits((Double) boxed);
    }
    if (boxed instanceof Boolean) {
      return (Boolean) boxed ? 1 : 0;
    }
    return boxed instanceof Character ? (Character) boxed : ((Number) boxed).longValue();
  }

  static Class<?> boxOf(Class<?> type) {
    return MethodType.methodType(type).wrap().returnType();
  }

  /** The number as a primitive type or its box holds it, or null if that would change an integer or a fraction's kind. */
  static Number convert(Number number, Class<?> type) {
    Class<?> box = boxOf(type);
    boolean isFloating = box == Float.class || box == Double.class;
    Number converted = cast(number, box);
    if (converted == null || number instanceof Float || number instanceof Double) {
      return isFloating ? converted : null;
    }
    BigDecimal exact = isFloating ? new BigDecimal(converted.doubleValue()) : new BigDecimal(converted.longValue());
    return exact.compareTo(new BigDecimal(number.longValue())) == 0 ? converted : null;
  }

  private static Number cast(Number number, Class<?> box) {
    switch (box.getName()) {
      case "java.lang.Byte": return number.byteValue();
      case "java.lang.Short": return number.shortValue();
      case "java.lang.Integer": return number.intValue();
      case "java.lang.Long": return number.longValue();
      case "java.lang.Float": return number.floatValue();
      case "java.lang.Double": return number.doubleValue();
      default: return null;
    }
  }
}
