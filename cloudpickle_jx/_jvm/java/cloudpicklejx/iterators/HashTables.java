package cloudpicklejx.iterators;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.NamedFields;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.AbstractMap;
import java.util.Hashtable;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Uses a JDK hash table as its own iterators do: past whatever a subclass overrides. */
final class HashTables {
  private static final Map<String, MethodHandle> METHODS = new ConcurrentHashMap<>();

  private HashTables() {}

  /** HashMap, Hashtable, IdentityHashMap, WeakHashMap or ConcurrentHashMap. */
  static Class<?> baseOf(Object table) {
    Class<?> base = table.getClass();
    while (base.getSuperclass() != AbstractMap.class && base != Hashtable.class) {
      base = base.getSuperclass();
    }
    return base;
  }

  static Object call(Object table, String method, Object... arguments) {
    Class<?> base = baseOf(table);
    MethodHandle handle = METHODS.computeIfAbsent(base.getName() + method, key ->
        Access.declaredMethod(base, method, MethodType.genericMethodType(arguments.length).parameterArray()));
    try {
      return arguments.length == 1 ? handle.invoke(table, arguments[0]) : handle.invoke(table, arguments[0], arguments[1]);
    } catch (Throwable e) {
      throw Access.unchecked(e);
    }
  }

  static int modCount(Object table) {
    return (int) NamedFields.of(baseOf(table)).bits(table, "modCount");
  }
}
