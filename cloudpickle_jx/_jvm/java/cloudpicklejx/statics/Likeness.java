package cloudpicklejx.statics;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codecs;
import cloudpicklejx.lambdas.LambdaCodec;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Compares a loaded value with one of the loader's own, field by field: few such classes have equals. */
final class Likeness {
  private static final int MOST_DEPTH = 16;

  private Likeness() {}

  static boolean areAlike(Object left, Object right) {
    return areAlike(left, right, 0);
  }

  /** The same for objects that are alike. */
  static int hash(Object object) {
    Values values = Values.of(object.getClass());
    int hash = values.isJdkValue && !(object instanceof Pattern) ? object.hashCode() : object.getClass().hashCode();
    for (int i = 0; i < values.fields.length; i++) {
      InstanceField field = values.fields[i];
      if (counts(values, i)) {
        Object part = field.width == 0 ? field.get(object) : (Object) field.bits(object);
        hash = 31 * hash + (part != null && Values.isScalar(part.getClass()) ? part.hashCode() : 0);
      }
    }
    return hash;
  }

  private static boolean counts(Values values, int field) {
    return !values.isTransient(field) && !values.isCachedHash(field);
  }

  private static boolean areAlike(Object left, Object right, int depth) {
    if (left == right || left == null || right == null || depth > MOST_DEPTH) {
      return left == right;
    }
    Class<?> type = left.getClass();
    if (Values.of(type).isReadOnlyCollection) {
      return Values.of(right.getClass()).isReadOnlyCollection
          && (left.equals(right)
              || type == right.getClass()
              && areAlike(StaticContainer.itemsOf(left), StaticContainer.itemsOf(right), depth));
    }
    if (LambdaCodec.isLambda(type) && LambdaCodec.isLambda(right.getClass())) {
      // A loaded lambda may have a class of its own. The layout names the body.
      return Arrays.equals(Codecs.of(type).layout(), Codecs.of(right.getClass()).layout())
          && areAlike(capturedBy(left), capturedBy(right), depth);
    }
    if (type != right.getClass()) {
      return false;
    }
    Values values = Values.of(type);
    if (type == Object.class || type.isArray()) {
      return !type.isArray() || Array.getLength(left) + Array.getLength(right) == 0;
    }
    if (left instanceof Pattern) {
      return left.toString().equals(right.toString()) && ((Pattern) left).flags() == ((Pattern) right).flags();
    }
    if (left instanceof Optional) {
      return areAlike(((Optional<?>) left).orElse(null), ((Optional<?>) right).orElse(null), depth + 1);
    }
    if (!values.isPlain || left instanceof Enum) {
      return left.equals(right);
    }
    for (int i = 0; i < values.fields.length; i++) {
      InstanceField field = values.fields[i];
      if (counts(values, i)
          && !(field.width == 0
              ? areAlike(field.get(left), field.get(right), depth + 1) : field.bits(left) == field.bits(right))) {
        return false;
      }
    }
    return true;
  }

  private static Object[] capturedBy(Object lambda) {
    return InstanceField.allOf(lambda.getClass()).stream()
        .map(field -> field.width == 0 ? field.get(lambda) : (Object) field.bits(lambda))
        .toArray();
  }

  private static boolean areAlike(Object[] left, Object[] right, int depth) {
    return left.length == right.length
        && IntStream.range(0, left.length).allMatch(i -> areAlike(left[i], right[i], depth + 1));
  }
}
