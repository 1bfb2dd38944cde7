package cloudpicklejx.objects;

import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.read.RecordReader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Tells which stored object a hook has registered again, as itself or as a new object: its successor.
 *
 * <p>The JDK's streams leave a plain superclass's collections empty, so classes written for them put their
 * listeners or children back in readObject. Those collections are loaded here, and would then hold both.
 */
final class Successors {
  /** What a stored listener has in common with its successor, surest first. */
  static final List<Function<Object, Object>> LIKENESSES =
      List.of(
          Identity::new,
          listener -> List.of(listener.getClass(), new Identity(ownerOf(listener))),
          // Each lambda expression is a class of its own.
          listener -> List.of(listener.getClass().getName().split("\\$", 2)[0], new Identity(ownerOf(listener))));

  private Successors() {}

  /** With the cursor at the field's reference: once all hooks have run, successors take their predecessors' places. */
  @SuppressWarnings("unchecked") // Successors come from the same field.
  static void watch(Object shell, InstanceField field, RecordReader in) {
    if (!field.isBound() || !Collection.class.isAssignableFrom(field.type())) {
      return;
    }
    // Hooks add to the constructor's collection until the stored one has landed, and then to that.
    Collection<Object> made = isJdkObject(field.get(shell)) ? (Collection<Object>) field.get(shell) : List.of();
    List<Object> initial = new ArrayList<>(made);
    // An application's own collection may keep a count, or an index, of the JDK's one inside it.
    in.afterHooksOfNext(
        each -> each instanceof Collection && Resemblance.isJdkCollection(each) && isJdkObject(field.get(shell)),
        (object, stored) -> {
          Collection<Object> loaded = (Collection<Object>) object;
          List<Object> late = without(loaded, stored);
          List<Object> early = made == field.get(shell) ? List.of() : without(made, initial);
          List<Object> merged = without(loaded, late);
          BitSet replaced = new BitSet();
          replace(merged, replaced, early);
          merged.addAll(replace(merged, replaced, late));
          if (!replaced.isEmpty()) {
            loaded.clear();
            loaded.addAll(merged);
          }
        });
  }

  private static boolean isJdkObject(Object object) {
    return object != null && Classes.isJdk(object.getClass());
  }

  /** By identity. Of an element that is there several times, the last ones go. */
  private static List<Object> without(Collection<Object> all, List<Object> unwanted) {
    Map<Object, Integer> counts = new IdentityHashMap<>();
    unwanted.forEach(each -> counts.merge(each, 1, Integer::sum));
    List<Object> rest = new ArrayList<>();
    Object[] elements = all.toArray();
    for (int i = elements.length - 1; i >= 0; i--) {
      if (counts.merge(elements[i], -1, Integer::sum) < 0) {
        rest.add(elements[i]);
      }
    }
    Collections.reverse(rest);
    return rest;
  }

  /** Puts each added element in the place of its predecessor. Returns those that have none. */
  private static List<Object> replace(List<Object> stored, BitSet replaced, List<Object> added) {
    List<Object> unplaced = added;
    for (Function<Object, Object> likeness : LIKENESSES) {
      Function<Object, Object> keyOf = each -> Resemblance.isValue(each) ? each : likeness.apply(each);
      Map<Object, Deque<Integer>> places = new HashMap<>();
      for (int i = 0; i < stored.size() && !unplaced.isEmpty(); i++) {
        if (!replaced.get(i)) {
          places.computeIfAbsent(keyOf.apply(stored.get(i)), key -> new ArrayDeque<>()).add(i);
        }
      }
      List<Object> rest = new ArrayList<>();
      for (Object each : unplaced) {
        Integer place = places.getOrDefault(keyOf.apply(each), new ArrayDeque<>()).poll();
        if (place == null) {
          rest.add(each);
        } else {
          replaced.set(place);
          stored.set(place, each);
        }
      }
      unplaced = rest;
    }
    return unplaced;
  }

  /** An inner class's outer object, or else the first object that the listener holds. Null if it holds none. */
  private static Object ownerOf(Object listener) {
    Object first = null;
    for (InstanceField field : InstanceField.allOf(listener.getClass())) {
      Object held = field.width == 0 ? field.get(listener) : null;
      if (!Resemblance.isValue(held) && (first == null || field.name.startsWith("this$"))) {
        first = held;
      }
    }
    return first;
  }

  /** A key that calls none of its object's methods. */
  private static final class Identity {
    private final Object object;

    Identity(Object object) {
      this.object = object;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(object);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Identity && ((Identity) other).object == object;
    }
  }
}
