package cloudpicklejx.staticcodecs;

import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.catalog.Codecs;
import cloudpicklejx.statics.Elements;
import cloudpicklejx.statics.Values;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Compares a loaded value with one of the loader's own, by what they hold: few such classes have equals. */
final class Likeness {
  /** Ends the comparison of values that refer to each other in a ring. */
  private static final int MOST_DEPTH = 16;

  private Likeness() {}

  static boolean areAlike(Object left, Object right) {
    return areAlike(left, right, 0);
  }

  private static boolean areAlike(Object left, Object right, int depth) {
    if (left == right || left == null || right == null || depth > MOST_DEPTH) {
      return left == right;
    }
    Class<?> type = left.getClass();
    Values values = Values.of(type);
    if (values.isReadOnlyCollection && Values.of(right.getClass()).isReadOnlyCollection && left.equals(right)) {
      return true;
    }
    // A loaded lambda may have a class of its own. The layout names the body.
    if (type != right.getClass() && !(Classes.isLambda(type) && Classes.isLambda(right.getClass())
        && Arrays.equals(Codecs.of(type).layout(), Codecs.of(right.getClass()).layout()))) {
      return false;
    }
    if (!values.isReadOnlyCollection && (!values.isPlain || left instanceof Enum)) {
      return type.isArray() ? Array.getLength(left) + Array.getLength(right) == 0
          : left instanceof Pattern ? spelled((Pattern) left).equals(spelled((Pattern) right)) : left.equals(right);
    }
    Object[] lefts = partsOf(left);
    Object[] rights = partsOf(right);
    boolean areAlike = lefts.length == rights.length;
    for (int i = 0; areAlike && i < lefts.length; i++) {
      areAlike = areAlike(lefts[i], rights[i], depth + 1);
    }
    return areAlike;
  }

  private static String spelled(Pattern pattern) {
    return pattern.flags() + " " + pattern;
  }

  private static Object[] partsOf(Object value) {
    if (Values.of(value.getClass()).isReadOnlyCollection) {
      return Elements.of(value);
    }
    List<InstanceField> fields = Values.of(value.getClass()).comparedFields();
    Object[] parts = new Object[fields.size()];
    Arrays.setAll(parts, i -> Values.get(fields.get(i), value));
    return parts;
  }
}
