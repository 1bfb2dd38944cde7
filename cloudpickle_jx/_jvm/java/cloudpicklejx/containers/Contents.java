package cloudpicklejx.containers;

import cloudpicklejx.codec.Bucketing;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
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

/** What a hashed, sorted or immutable JDK container holds, and how to build it again. */
public final class Contents {
  enum Shape {
    HASH_MAP("HashMap"),
    LINKED_HASH_MAP("LinkedHashMap"),
    // Only format version 1 stores these two by their elements.
    HASH_SET("HashSet"),
    LINKED_HASH_SET("LinkedHashSet"),
    HASHTABLE("Hashtable"),
    WEAK_HASH_MAP("WeakHashMap"),
    IDENTITY_HASH_MAP("IdentityHashMap"),
    CONCURRENT_HASH_MAP("concurrent.ConcurrentHashMap"),
    SKIP_LIST_MAP("concurrent.ConcurrentSkipListMap"),
    BLOCKING_HEAP("concurrent.PriorityBlockingQueue"),
    LIST_OF("ImmutableCollections$List12"),
    SET_OF("ImmutableCollections$Set12", "ImmutableCollections$SetN"),
    MAP_OF("ImmutableCollections$Map1", "ImmutableCollections$MapN");

    private final List<String> names;

    Shape(String... names) {
      this.names = List.of(names);
    }

    static Shape of(String className) {
      for (Shape shape : values()) {
        for (String name : shape.names) {
          if (className.equals("java.util." + name)) {
            return shape;
          }
        }
      }
      return null;
    }

    /** Null unless hashes decide its order, and do so in the same way in every JVM. */
    Bucketing bucketing() {
      switch (this) {
        case HASH_MAP: case CONCURRENT_HASH_MAP: return Bucketing.FOLDED;
        case HASHTABLE: return Bucketing.REMAINDER;
        case IDENTITY_HASH_MAP: return Bucketing.LOW_BITS;
        case WEAK_HASH_MAP: return Bucketing.SHIFTED;
        default: return null;
      }
    }

    /** Whether the order of its items follows from their hashes alone. */
    boolean isUnordered() {
      return this != LINKED_HASH_MAP && this != LINKED_HASH_SET && this != SKIP_LIST_MAP && this != BLOCKING_HEAP
          && this != LIST_OF;
    }
  }

  final Shape shape;
  int capacity;
  float loadFactor = 0.75f;
  boolean accessOrder;
  Comparator<Object> comparator;
  /** Elements, or keys and values in turn, in iteration order. */
  Object[] items;
  /** What {@link CrowdedBins} describes, or null. */
  byte[] crowded;

  Contents(Shape shape) {
    this.shape = shape;
  }

  /** A new container of these items, or null if some keys turn out to be equal. */
  Object build(Object[] from) {
    switch (shape) {
      case HASH_MAP: return putAll(new HashMap<>(capacity, loadFactor), from, false);
      case LINKED_HASH_MAP: return putAll(new LinkedHashMap<>(capacity, loadFactor, accessOrder), from, false);
      case HASH_SET: return addAll(new HashSet<>(capacity, loadFactor), from);
      case LINKED_HASH_SET: return addAll(new LinkedHashSet<>(capacity, loadFactor), from);
      // These two put a new key at the front of its bin.
      case HASHTABLE: return putAll(new Hashtable<>(capacity, loadFactor), from, true);
      case WEAK_HASH_MAP: return putAll(new WeakHashMap<>(capacity, loadFactor), from, true);
      // It makes two buckets for each key that it expects. Before format version 3, its capacity was not stored.
      case IDENTITY_HASH_MAP: return putAll(new IdentityHashMap<>((capacity > 0 ? capacity : from.length) / 2), from, false);
      // Its constructor adds one and rounds up to a power of two.
      case CONCURRENT_HASH_MAP: return putAll(new ConcurrentHashMap<>(capacity - 1, 1f), from, false);
      case SKIP_LIST_MAP: return putAll(new ConcurrentSkipListMap<>(comparator), from, false);
      case BLOCKING_HEAP: return addAll(new PriorityBlockingQueue<>(from.length + 1, comparator), from);
      case LIST_OF: return List.of(from);
      case SET_OF: return addAll(new HashSet<>(), from) == null ? null : Set.of(from);
      default:
        Map<Object, Object> entries = putAll(new HashMap<>(), from, false);
        return entries == null ? null : Map.copyOf(entries);
    }
  }

  /** Whether every key is where a lookup would search for it. */
  boolean isSound(Object container) {
    if (container instanceof SortedMap || container instanceof PriorityBlockingQueue) {
      boolean isHeap = container instanceof PriorityBlockingQueue;
      Object[] keys = (isHeap ? (Collection<?>) container : ((Map<?, ?>) container).keySet()).toArray();
      for (int i = 1; i < keys.length; i++) {
        if (compare(keys[isHeap ? (i - 1) / 2 : i - 1], keys[i]) > 0) {
          return false;
        }
      }
      return true;
    }
    return findsEveryKey(container);
  }

  static boolean findsEveryKey(Object container) {
    Map<?, ?> map = container instanceof Map ? (Map<?, ?>) container : null;
    for (Object key : map != null ? map.keySet() : (Collection<?>) container) {
      if (!(map != null ? map.containsKey(key) : ((Collection<?>) container).contains(key))) {
        return false;
      }
    }
    return true;
  }

  /** Returns the map, or null if it has fewer entries than the items. */
  static Map<Object, Object> putAll(Map<Object, Object> map, Object[] items, boolean backwards) {
    for (int i = 0; i < items.length; i += 2) {
      int at = backwards ? items.length - 2 - i : i;
      map.put(items[at], items[at + 1]);
    }
    return map.size() * 2 == items.length ? map : null;
  }

  static Collection<Object> addAll(Collection<Object> collection, Object[] items) {
    collection.addAll(Arrays.asList(items));
    return collection.size() == items.length ? collection : null;
  }

  @SuppressWarnings("unchecked")
  private int compare(Object left, Object right) {
    return comparator != null ? comparator.compare(left, right) : ((Comparable<Object>) left).compareTo(right);
  }
}
