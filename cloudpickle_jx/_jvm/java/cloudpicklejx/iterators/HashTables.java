package cloudpicklejx.iterators;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import java.lang.invoke.MethodHandle;
import java.util.AbstractMap;
import java.util.Hashtable;

/** Uses a JDK hash table as its own iterators do: past whatever a subclass overrides. */
final class HashTables {
  private static final ClassValue<HashTables> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected HashTables computeValue(Class<?> type) {
          return type.getSuperclass() == AbstractMap.class || type == Hashtable.class
              ? new HashTables(type)
              : get(type.getSuperclass());
        }
      };

  /** HashMap, Hashtable, IdentityHashMap, WeakHashMap or ConcurrentHashMap. */
  private final Class<?> base;

  private final MethodHandle get;
  private final MethodHandle put;
  private final MethodHandle remove;
  private final MethodHandle containsKey;
  private final InstanceField modCount;

  private HashTables(Class<?> base) {
    this.base = base;
    get = Access.declaredMethod(base, "get", Object.class);
    put = Access.declaredMethod(base, "put", Object.class, Object.class);
    remove = Access.declaredMethod(base, "remove", Object.class);
    containsKey = Access.declaredMethod(base, "containsKey", Object.class);
    modCount = InstanceField.find(base, "modCount");
  }

  static Class<?> baseOf(Object map) {
    return of(map).base;
  }

  static Object get(Object map, Object key) {
    return call(of(map).get, map, key);
  }

  static void remove(Object map, Object key) {
    call(of(map).remove, map, key);
  }

  static boolean containsKey(Object map, Object key) {
    return (Boolean) call(of(map).containsKey, map, key);
  }

  static void put(Object map, Object key, Object value) {
    try {
      of(map).put.invoke(map, key, value);
    } catch (Throwable e) {
      throw Access.unchecked(e);
    }
  }

  static int modCount(Object map) {
    return (int) of(map).modCount.bits(map);
  }

  private static HashTables of(Object map) {
    return BY_CLASS.get(map.getClass());
  }

  private static Object call(MethodHandle method, Object map, Object key) {
    try {
      return method.invoke(map, key);
    } catch (Throwable e) {
      throw Access.unchecked(e);
    }
  }
}
