package cloudpicklejx.version2;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.ScalarCodec;
import cloudpicklejx.containers.Containers;
import cloudpicklejx.objects.StateWatch;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Compares what a hook has built with what was stored, with no call to the application's equals. */
final class Resemblance {
  private Resemblance() {}

  static boolean areAlike(Object first, Object second) {
    Map<Object, Object> paired = new IdentityHashMap<>();
    List<Object> work = new ArrayList<>(Arrays.asList(first, second));
    while (!work.isEmpty()) {
      Object right = work.remove(work.size() - 1);
      Object left = work.remove(work.size() - 1);
      if (left == right) {
        continue;
      }
      if (left == null || right == null || left.getClass() != right.getClass()) {
        return false;
      }
      if (ScalarCodec.isValue(left) || left instanceof Class || left instanceof Thread || left instanceof ClassLoader) {
        if (!left.equals(right)) {
          return false;
        }
        continue;
      }
      Object partner = paired.putIfAbsent(left, right);
      if (partner != null ? partner != right : !addParts(left, right, work)) {
        return false;
      }
    }
    return true;
  }

  /** Adds the pairs of what two objects of one class refer to. Returns whether all else is equal. */
  private static boolean addParts(Object left, Object right, List<Object> work) {
    StateWatch.State lefts = new StateWatch.State(left, InstanceField.allOf(left.getClass()));
    StateWatch.State rights = new StateWatch.State(right, InstanceField.allOf(left.getClass()));
    for (int i = 0; i < Math.min(lefts.references.length, rights.references.length); i++) {
      work.add(lefts.references[i]);
      work.add(rights.references[i]);
    }
    return lefts.references.length == rights.references.length && Objects.deepEquals(lefts.numbers, rights.numbers);
  }

  /** Gives a collection or an array the contents of another of its kind. Returns whether it could. */
  @SuppressWarnings("unchecked")
  static boolean refill(Object target, Object source) {
    if (target.getClass() != source.getClass()) {
      return false;
    }
    if (target.getClass().isArray() && Array.getLength(target) == Array.getLength(source)) {
      System.arraycopy(source, 0, target, 0, Array.getLength(source));
      return true;
    }
    if (Containers.holdsOwnElements(target) && target instanceof Map) {
      ((Map<?, ?>) target).clear();
      ((Map<Object, Object>) target).putAll((Map<?, ?>) source);
    } else if (Containers.holdsOwnElements(target)) {
      ((Collection<?>) target).clear();
      ((Collection<Object>) target).addAll((Collection<?>) source);
    }
    return Containers.holdsOwnElements(target);
  }
}
