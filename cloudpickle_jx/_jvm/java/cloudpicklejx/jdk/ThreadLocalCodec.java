package cloudpicklejx.jdk;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.NamedFields;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import java.lang.reflect.Constructor;

/** The dumping thread's value goes to the loading thread. Other threads start from the initial value. */
public final class ThreadLocalCodec extends BaseClassCodec {
  private final Constructor<?> constructor = borrow(ThreadLocal.class);

  ThreadLocalCodec(Class<?> type) {
    super(type, ThreadLocal.class);
  }

  @Override
  void writeBase(Object local, RecordWriter out) throws Throwable {
    // get() would make the initial value.
    Object entry = entryOf(local, out.caller());
    out.data.writeCount(entry == null ? 0 : 1);
    if (entry != null) {
      out.writeReference(NamedFields.of(entry.getClass()).get(entry, "value"));
    }
  }

  @Override
  public Object create(RecordReader in) throws ReflectiveOperationException {
    return constructor.newInstance();
  }

  @Override
  void fillBase(Object local, RecordReader in) throws Throwable {
    if (in.readCount() == 0) {
      return;
    }
    Thread thread = in.caller();
    Object map = mapOf(local, thread);
    if (map == null) {
      Access.declaredMethod(baseOf(local), "createMap", Thread.class, Object.class).invoke(local, thread, (Object) null);
    } else {
      Access.declaredMethod(map.getClass(), "set", ThreadLocal.class, Object.class).invoke(map, local, (Object) null);
    }
    Object entry = entryOf(local, thread);
    in.link(entry, NamedFields.of(entry.getClass()).field("value"));
  }

  /** For this thread. Asking with get() would make the initial value. */
  public static boolean isSet(ThreadLocal<?> local) {
    try {
      return entryOf(local, Thread.currentThread()) != null;
    } catch (Throwable e) {
      throw Access.unchecked(e);
    }
  }

  private static Class<?> baseOf(Object local) {
    return local instanceof InheritableThreadLocal ? InheritableThreadLocal.class : ThreadLocal.class;
  }

  private static Object mapOf(Object local, Thread thread) throws Throwable {
    return Access.declaredMethod(baseOf(local), "getMap", Thread.class).invoke(local, thread);
  }

  private static Object entryOf(Object local, Thread thread) throws Throwable {
    Object map = mapOf(local, thread);
    return map == null ? null : Access.declaredMethod(map.getClass(), "getEntry", ThreadLocal.class).invoke(map, local);
  }
}
