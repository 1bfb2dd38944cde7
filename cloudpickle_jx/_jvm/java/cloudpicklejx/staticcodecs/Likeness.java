package cloudpicklejx.staticcodecs;

import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.catalog.Codecs;
import cloudpicklejx.statics.Elements;
import cloudpicklejx.statics.Values;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Compares a loaded object with one of the loader's own, by what they hold: few such classes have equals. */
public final class Likeness {
  /** Ends the comparison of values that refer to each other in a ring. */
  private static final int MOST_DEPTH = 16;

  private Likeness() {}

  /** For values, field by field. */
  static boolean areAlike(Object left, Object right) {
    return areAlike(left, right, 0);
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
              && areAlike(Elements.of(left), Elements.of(right), depth));
    }
    if (Classes.isLambda(type) && Classes.isLambda(right.getClass())) {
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
    for (InstanceField field : values.tellingFields()) {
      if (!(field.width == 0 ? areAlike(field.get(left), field.get(right), depth + 1) : field.isSameIn(left, right))) {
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
