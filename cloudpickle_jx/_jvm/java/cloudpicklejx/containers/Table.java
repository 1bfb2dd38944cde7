package cloudpicklejx.containers;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.PriorityBlockingQueue;

/** The contents of a hashed, sorted or immutable JDK container, and how to build it again. */
public final class Table {
  public enum Kind {
    HASH_MAP("HashMap"),
    LINKED_HASH_MAP("LinkedHashMap"),
    HASH_SET("HashSet"),
    LINKED_HASH_SET("LinkedHashSet"),
    HASHTABLE("Hashtable"),
    WEAK_HASH_MAP("WeakHashMap"),
    CONCURRENT_HASH_MAP("concurrent.ConcurrentHashMap"),
    SKIP_LIST_MAP("concurrent.ConcurrentSkipListMap"),
    BLOCKING_HEAP("concurrent.PriorityBlockingQueue"),
    LIST_OF("ImmutableCollections$List12"),
    SET_OF("ImmutableCollections$Set12", "ImmutableCollections$SetN"),
    MAP_OF("ImmutableCollections$Map1", "ImmutableCollections$MapN");

    private final List<String> names;

    Kind(String... names) {
      this.names = List.of(names);
    }

    public static Kind of(String className) {
      for (Kind kind : values()) {
        for (String name : kind.names) {
          if (className.equals("java.util." + name)) {
            return kind;
          }
        }
      }
      return null;
    }
  }

  public int capacity;
  public float loadFactor = 0.75f;
  public boolean accessOrder;
  public Comparator<Object> comparator;
  /** Elements, or keys and values in turn, in iteration order. */
  public Object[] items;

  public static Object[] itemsOf(Object container) {
    if (container instanceof Collection) {
      return ((Collection<?>) container).toArray();
    }
    List<Object> items = new ArrayList<>();
    Map<?, ?> map = (Map<?, ?>) container;
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      items.add(entry.getKey());
      items.add(entry.getValue());
    }
    return items.toArray();
  }

  /** A new container, or null if some keys turn out to be equal. */
  public Object build(Kind kind) {
    switch (kind) {
      case HASH_MAP: return putAll(new HashMap<>(capacity, loadFactor), false);
      case LINKED_HASH_MAP: return putAll(new LinkedHashMap<>(capacity, loadFactor, accessOrder), false);
      case HASH_SET: return addAll(new HashSet<>(capacity, loadFactor));
      case LINKED_HASH_SET: return addAll(new LinkedHashSet<>(capacity, loadFactor));
      // These two put a new key at the front of its bucket.
      case HASHTABLE: return putAll(new Hashtable<>(capacity, loadFactor), true);
      case WEAK_HASH_MAP: return putAll(new WeakHashMap<>(capacity, loadFactor), true);
      // Its constructor adds one and rounds up to a power of two.
      case CONCURRENT_HASH_MAP: return putAll(new ConcurrentHashMap<>(capacity - 1, 1f), false);
      case SKIP_LIST_MAP: return putAll(new ConcurrentSkipListMap<>(comparator), false);
      case BLOCKING_HEAP: return addAll(new PriorityBlockingQueue<>(items.length + 1, comparator));
      case LIST_OF: return List.of(items);
      case SET_OF: return Set.of(items);
      default:
        Map<Object, Object> entries = putAll(new HashMap<>(), false);
        return entries == null ? null : Map.copyOf(entries);
    }
  }

  /** Whether every key is where a lookup would search for it. */
  public boolean isSound(Object container) {
    if (container instanceof SortedMap || container instanceof PriorityBlockingQueue) {
      boolean heap = container instanceof PriorityBlockingQueue;
      Object[] keys = (heap ? (Collection<?>) container : ((Map<?, ?>) container).keySet()).toArray();
      for (int i = 1; i < keys.length; i++) {
        if (compare(keys[heap ? (i - 1) / 2 : i - 1], keys[i]) > 0) {
          return false;
        }
      }
      return true;
    }
    return findsEveryKey(container);
  }

  public static boolean findsEveryKey(Object container) {
    Map<?, ?> map = container instanceof Map ? (Map<?, ?>) container : null;
    for (Object key : map != null ? map.keySet() : (Collection<?>) container) {
      if (!(map != null ? map.containsKey(key) : ((Collection<?>) container).contains(key))) {
        return false;
      }
    }
    return true;
  }

  public Map<Object, Object> putAll(Map<Object, Object> map, boolean backwards) {
    for (int i = 0; i < items.length; i += 2) {
      int at = backwards ? items.length - 2 - i : i;
      map.put(items[at], items[at + 1]);
    }
    return map.size() * 2 == items.length ? map : null;
  }

  public Collection<Object> addAll(Collection<Object> collection) {
    collection.addAll(Arrays.asList(items));
    return collection.size() == items.length ? collection : null;
  }

  @SuppressWarnings("unchecked")
  private int compare(Object left, Object right) {
    return comparator != null ? comparator.compare(left, right) : ((Comparable<Object>) left).compareTo(right);
  }
}
