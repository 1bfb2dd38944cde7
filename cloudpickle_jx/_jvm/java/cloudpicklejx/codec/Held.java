package cloudpicklejx.codec;

import cloudpicklejx.access.InstanceField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** What objects hold in their fields and elements, with no call to any of their methods. */
public final class Held {
  private Held() {}

  /** Without nulls, strings, boxed numbers and enum constants. */
  public static List<Object> by(Object object) {
    List<Object> held = new ArrayList<>(object instanceof Object[] ? Arrays.asList((Object[]) object) : List.of());
    for (InstanceField field : InstanceField.allOf(object.getClass())) {
      held.add(field.width == 0 ? field.get(object) : null);
    }
    held.removeIf(ScalarCodec::isValue);
    return held;
  }

  /** The first objects that a walk meets, breadth first, and never through {@code barrier}. Enum constants count. */
  public static Set<Object> near(Object start, Object barrier, int most) {
    Set<Object> reached = identitySet(List.of());
    List<Object> queue = new ArrayList<>(Collections.singleton(start));
    for (int i = 0; i < queue.size() && reached.size() < most; i++) {
      Object each = queue.get(i);
      if (each == null || each == barrier || ScalarCodec.covers(each.getClass()) || !reached.add(each) || each instanceof Class) {
        continue;
      }
      if (each instanceof Object[]) {
        Arrays.stream((Object[]) each).limit(most).forEach(queue::add);
      }
      InstanceField.allOf(each.getClass()).forEach(field -> queue.add(field.width == 0 ? field.get(each) : null));
    }
    return reached;
  }

  /** Whether both have the very same elements. */
  public static boolean areSame(Object[] some, Object[] others) {
    return Arrays.equals(some, others, (one, other) -> one == other ? 0 : 1);
  }

  public static Set<Object> identitySet(Collection<Object> objects) {
    Set<Object> set = Collections.newSetFromMap(new IdentityHashMap<>());
    set.addAll(objects);
    return set;
  }
}
