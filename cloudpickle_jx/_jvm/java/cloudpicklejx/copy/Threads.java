package cloudpicklejx.copy;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** The JDK's objects that another thread may change while they are being copied, and how each is read whole. */
final class Threads {
  private static final Class<?> SYNCHRONIZED_MAP = Collections.synchronizedMap(Map.of()).getClass();
  private static final Class<?> SYNCHRONIZED_COLLECTION = Collections.synchronizedCollection(List.of()).getClass();
  private static final InstanceField MUTEX_OF_MAP = InstanceField.find(SYNCHRONIZED_MAP, "mutex");
  private static final InstanceField MUTEX_OF_COLLECTION = InstanceField.find(SYNCHRONIZED_COLLECTION, "mutex");
  private static final InstanceField RESIZE_CONTROL = InstanceField.find(ConcurrentHashMap.class, "sizeCtl");

  private Threads() {}

  static boolean isGuardedByMonitor(Class<?> type) {
    return Vector.class.isAssignableFrom(type) || Hashtable.class.isAssignableFrom(type) || type == StringBuffer.class
        || SYNCHRONIZED_MAP.isAssignableFrom(type) || SYNCHRONIZED_COLLECTION.isAssignableFrom(type);
  }

  static Object monitorOf(Object guarded) {
    if (SYNCHRONIZED_MAP.isInstance(guarded)) {
      return MUTEX_OF_MAP.get(guarded);
    }
    return SYNCHRONIZED_COLLECTION.isInstance(guarded) ? MUTEX_OF_COLLECTION.get(guarded) : guarded;
  }

  /** The queues and skip lists of java.util.concurrent, and their parts. Only their hooks get a consistent view. */
  static boolean needsItsHooks(Class<?> type) {
    Class<?> base = type;
    while (!Jdk.owns(base)) {
      base = base.getSuperclass();
    }
    Class<?> outer = base.getNestHost();
    return outer.getPackageName().equals("java.util.concurrent")
        && (Collection.class.isAssignableFrom(outer) || Map.class.isAssignableFrom(outer))
        && outer != ConcurrentHashMap.class && outer != CopyOnWriteArrayList.class
        && outer != CopyOnWriteArraySet.class;
  }

  static boolean mayBeTorn(Class<?> type) {
    Class<?> outer = type.getNestHost();
    return ConcurrentHashMap.class.isAssignableFrom(type)
        || AbstractOwnableSynchronizer.class.isAssignableFrom(type)
            && (outer == ReentrantLock.class || outer == ReentrantReadWriteLock.class);
  }

  /** Whether the copy of its fields has caught a lock in use, or a ConcurrentHashMap in the middle of a change. */
  static boolean isTorn(Object original, Object copy) {
    if (!(copy instanceof ConcurrentHashMap)) {
      // No thread would ever release the copy, or leave its queue.
      return InstanceField.allOf(copy.getClass()).stream()
          .anyMatch(field -> field.name.equals("state") && field.bits(copy) != 0
              || field.name.equals("tail") && field.get(copy) != null);
    }
    ConcurrentHashMap<?, ?> twin = (ConcurrentHashMap<?, ?>) copy;
    if (RESIZE_CONTROL.bits(twin) < 0 || !RESIZE_CONTROL.isSameIn(original, twin)) {
      return true;
    }
    long count = 0;
    for (Enumeration<?> values = twin.elements(); values.hasMoreElements(); values.nextElement()) {
      count++;
    }
    return count != twin.mappingCount();
  }
}
