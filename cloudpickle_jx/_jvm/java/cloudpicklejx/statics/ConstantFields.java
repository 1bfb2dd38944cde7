package cloudpicklejx.statics;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.io.IntList;
import java.util.HashMap;
import java.util.Map;

/** The instance fields of a constant's class that may carry state, under the names that streams use. */
final class ConstantFields {
  private static final ClassValue<ConstantFields> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected ConstantFields computeValue(Class<?> type) {
          return new ConstantFields(type);
        }
      };

  final Values values;
  /** By position in the class's fields. One that a subclass hides has a prime appended. */
  final String[] names;
  /** The positions of the fields that may differ from what the class's own initializer makes. */
  final int[] changing;
  final boolean hasTransients;

  private final Map<String, InstanceField> byName = new HashMap<>();

  private ConstantFields(Class<?> type) {
    values = Values.of(type);
    names = new String[values.fields.length];
    IntList found = new IntList();
    boolean isAnyTransient = false;
    for (int i = 0; i < names.length; i++) {
      InstanceField field = values.fields[i];
      names[i] = field.name;
      while (byName.putIfAbsent(names[i], field) != null) {
        names[i] += "'";
      }
      // An enum's arguments are in its source, whereas a constant's may have been worked out.
      boolean isSettled =
          values.isFinal(i) && (field.width == 0 ? Values.isScalar(field.type()) : Enum.class.isAssignableFrom(type));
      if (!isSettled && !values.isTransient(i) && !values.isCachedHash(i)) {
        found.add(i);
      }
      isAnyTransient |= values.isTransient(i);
    }
    changing = found.toArray();
    hasTransients = isAnyTransient;
  }

  static ConstantFields of(Class<?> type) {
    return BY_CLASS.get(type);
  }

  boolean isEmpty() {
    return changing.length == 0;
  }

  /** The field of that name and tag, or null. */
  InstanceField find(String name, int tag) {
    InstanceField field = byName.get(name);
    return field != null && FlatState.tagOf(field.type()) == tag ? field : null;
  }
}
