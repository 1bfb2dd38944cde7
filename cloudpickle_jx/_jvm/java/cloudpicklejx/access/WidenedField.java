package cloudpicklejx.access;

import cloudpicklejx.LoadFailure;
import java.lang.reflect.Array;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/** A number, box or array that a stream holds in a narrower type. It has the stream's type name and width. */
public final class WidenedField extends InstanceField {
  /** In each list, a type widens to those after it. */
  private static final List<List<String>> BY_RANGE =
      List.of(
          List.of("byte", "short", "int", "long", "float", "double"),
          List.of("char", "int", "long", "float", "double"),
          List.of("[B", "[S", "[I", "[J", "[F", "[D"),
          List.of(
              "java.lang.Byte", "java.lang.Short", "java.lang.Integer", "java.lang.Long", "java.lang.Float",
              "java.lang.Double"));
  /** So that fields which shared an array share the wider one. */
  private static final Map<Object, Object> WIDER_ARRAYS = Collections.synchronizedMap(new WeakHashMap<>());

  private final InstanceField today;

  private WidenedField(InstanceField today, String storedType) {
    super(today.name, storedType);
    this.today = today;
  }

  /** Null unless the stored type widens to the field's. */
  public static InstanceField of(InstanceField today, String storedType) {
    boolean widens =
        BY_RANGE.stream().anyMatch(each -> each.contains(storedType) && each.indexOf(storedType) < each.indexOf(today.typeName));
    return widens && today.isBound() ? new WidenedField(today, storedType) : null;
  }

  @Override
  public long bitsFrom(long stored) {
    Object number = typeName.equals("char") ? stored & 0xFFFF : Primitives.valueOf(stored, typeName);
    return Primitives.bitsOf(exactly((Number) number, today.type()));
  }

  @Override
  public Object valueFrom(Object stored) {
    if (stored == null || stored instanceof Number) {
      return stored == null ? null : exactly((Number) stored, today.type());
    }
    Class<?> element = today.type().getComponentType();
    return WIDER_ARRAYS.compute(stored, (narrow, earlier) -> {
      if (today.type().isInstance(earlier)) {
        return earlier;
      }
      Object wide = Array.newInstance(element, Array.getLength(narrow));
      for (int i = 0; i < Array.getLength(narrow); i++) {
        Array.set(wide, i, exactly((Number) Array.get(narrow, i), element));
      }
      return wide;
    });
  }

  private Number exactly(Number stored, Class<?> type) {
    Number widened = Primitives.convert(stored, type);
    if (widened == null) {
      throw LoadFailure.changed(
          today.declarer(),
          "its field " + name + " was " + typeName + ", and a " + type.getName() + " cannot hold the stored value exactly");
    }
    return widened;
  }

  @Override
  public void setBits(Object owner, long stored) {
    today.setBits(owner, bitsFrom(stored));
  }

  @Override
  public void set(Object owner, Object stored) {
    today.set(owner, valueFrom(stored));
  }
}
