package cloudpicklejx.version2;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.ScalarCodec;
import cloudpicklejx.io.Memory;
import cloudpicklejx.objects.Anatomy;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** What a constructor left in an object's fields, so that a hook's changes can be told afterwards. */
final class ConstructedState {
  /** How many objects behind one field are watched. A constructor may point at a large shared graph. */
  private static final int WATCHED = 256;
  /** The JDK's collections make these views when they are first read. */
  private static final Set<String> CACHES = Set.of("keySet", "values", "entrySet", "navigableKeySet", "descendingMap");

  private final Object object;
  private final Object fieldsBefore;
  /** By the object that a field held: all that it led to, each with its own state at the time. */
  private final Map<Object, Map<Object, Object>> statesBehind = new IdentityHashMap<>();

  ConstructedState(Object object, Class<?> owner) {
    this.object = object;
    fieldsBefore = stateOf(object);
    for (InstanceField field : InstanceField.allOf(owner)) {
      if (field.width == 0 && field.get(object) != null) {
        Map<Object, Object> states = new IdentityHashMap<>();
        for (Object each : reachedFrom(field.get(object), object, null)) {
          states.put(each, stateOf(each));
        }
        statesBehind.put(field.get(object), states);
      }
    }
  }

  /** Whether the field was assigned another value, or what it holds was changed in place. */
  boolean hasChanged(InstanceField field) {
    Object before = ((Object[]) fieldsBefore)[indexOf(field)];
    if (field.width != 0 ? !before.equals(field.bits(object)) : before != field.get(object)) {
      return true;
    }
    for (Map.Entry<Object, Object> each : statesBehind.getOrDefault(before, Map.of()).entrySet()) {
      if (!hasState(each.getKey(), each.getValue())) {
        return true;
      }
    }
    return false;
  }

  private int indexOf(InstanceField field) {
    List<InstanceField> fields = InstanceField.allOf(object.getClass());
    int index = 0;
    while (fields.get(index).declarer() != field.declarer() || !fields.get(index).name.equals(field.name)) {
      index++;
    }
    return index;
  }

  /** Whether something that the object holds leads to {@code held}, other than the fields that are it. */
  static boolean isHeldElsewhere(Object object, Object held) {
    if (ScalarCodec.isValue(held)) {
      return false;
    }
    for (InstanceField field : InstanceField.allOf(object.getClass())) {
      Object other = field.width == 0 ? field.get(object) : null;
      boolean isAlias = other == held && Anatomy.isSerializable(field.declarer());
      if (isAlias || other != null && other != held && reachedFrom(other, object, held).contains(held)) {
        return true;
      }
    }
    return false;
  }

  /** Breadth first, never through {@code barrier} or past {@code goal}. */
  private static Set<Object> reachedFrom(Object start, Object barrier, Object goal) {
    Set<Object> reached = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Object> queue = new ArrayDeque<>(List.of(start));
    while (!queue.isEmpty() && reached.size() < WATCHED && !reached.contains(goal)) {
      Object each = queue.remove();
      boolean isOutside =
          each == barrier || each instanceof Class || each instanceof ClassLoader || each instanceof Thread;
      if (isOutside || ScalarCodec.isValue(each) || !reached.add(each)) {
        continue;
      }
      if (each instanceof Object[]) {
        Object[] elements = (Object[]) each;
        for (int i = 0; i < Math.min(elements.length, WATCHED); i++) {
          addUnlessNull(queue, elements[i]);
        }
      }
      for (InstanceField field : InstanceField.allOf(each.getClass())) {
        addUnlessNull(queue, field.width == 0 ? field.get(each) : null);
      }
    }
    return reached;
  }

  private static void addUnlessNull(Deque<Object> queue, Object object) {
    if (object != null) {
      queue.add(object);
    }
  }

  /** A copy of an array, or else the fields' values, with the bits of each primitive as a Long. */
  private static Object stateOf(Object object) {
    if (object.getClass().isArray()) {
      return Memory.duplicate(object);
    }
    List<InstanceField> fields = InstanceField.allOf(object.getClass());
    Object[] values = new Object[fields.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = fields.get(i).width == 0 ? fields.get(i).get(object) : (Object) fields.get(i).bits(object);
    }
    return values;
  }

  private static boolean hasState(Object object, Object state) {
    if (object.getClass().isArray() && !(object instanceof Object[])) {
      return Objects.deepEquals(object, state);
    }
    Object[] before = (Object[]) state;
    Object[] now = (Object[]) stateOf(object);
    List<InstanceField> fields = InstanceField.allOf(object.getClass());
    for (int i = 0; i < before.length; i++) {
      InstanceField field = fields.isEmpty() ? null : fields.get(i);
      boolean isCache = field != null && Jdk.owns(field.declarer()) && CACHES.contains(field.name);
      if (!isCache && before[i] != now[i] && (field == null || field.width == 0 || !before[i].equals(now[i]))) {
        return false;
      }
    }
    return true;
  }
}
