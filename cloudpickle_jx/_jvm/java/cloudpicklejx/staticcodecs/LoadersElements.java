package cloudpicklejx.staticcodecs;

import cloudpicklejx.statics.Elements;
import cloudpicklejx.statics.Values;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One static container of the loading JVM, for the elements that are not where the writer had them. */
final class LoadersElements {
  /** Whether the load is to add the elements that it lacks. Null until that is first asked. */
  Boolean takesElements;

  private final Object container;
  /** Made at the first search, and again once another load has added an element. */
  private Map<Integer, List<Object>> byHash;
  private int knownSize;
  private final Set<Object> givenOut = Collections.newSetFromMap(new IdentityHashMap<>());
  /** By index: the elements of a list that came before those in front of them. */
  private final Map<Integer, Object> early = new HashMap<>();

  LoadersElements(Object container) {
    this.container = container;
  }

  /** An element that is like the copy, or null. None is given out twice, so distinct objects stay distinct. */
  Object claimAlike(Object copy) {
    if (byHash == null || knownSize != Elements.count(container)) {
      byHash = Values.byHash(Elements.of(container));
      knownSize = Elements.count(container);
    }
    for (Object item : byHash.getOrDefault(Values.hash(copy), List.of())) {
      if (Likeness.areAlike(item, copy) && givenOut.add(item)) {
        return item;
      }
    }
    return null;
  }

  /** Puts the copy in its vacant place: under a key, at an index, or among a set's members. */
  @SuppressWarnings("unchecked") // The writer's container, of the same declaration, held these.
  void add(Object copy, int index, Object key) {
    int sizeBefore = Elements.count(container);
    try {
      if (container instanceof Map && key != null) {
        ((Map<Object, Object>) container).putIfAbsent(key, copy);
      } else if (container instanceof Set) {
        ((Set<Object>) container).add(copy);
      } else if (container instanceof Object[] && index >= 0 && index < sizeBefore) {
        ((Object[]) container)[index] = copy;
      } else if (container instanceof List && index >= 0) {
        List<Object> list = (List<Object>) container;
        early.put(index, copy);
        if (index < sizeBefore) {
          list.set(index, copy);
        }
        while (early.containsKey(list.size())) {
          list.add(early.get(list.size()));
        }
      }
    } catch (UnsupportedOperationException | ArrayStoreException e) {
      // This JVM's container has no room for it, so the copy stays an object of its own.
    }
    givenOut.add(copy);
    knownSize += Elements.count(container) - sizeBefore;
  }
}
