package cloudpicklejx.jdk;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.NamedFields;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import java.lang.reflect.Constructor;

/** The dumping thread's value goes to the loading thread. Other threads start from the initial value. */
final class ThreadLocalCodec extends BaseClassCodec {
  private final Constructor<?> constructor = borrow(ThreadLocal.class);
  private final Class<?> base;

  ThreadLocalCodec(Class<?> type) {
    super(type, ThreadLocal.class);
    base = InheritableThreadLocal.class.isAssignableFrom(type) ? InheritableThreadLocal.class : ThreadLocal.class;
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
      Access.declaredMethod(base, "createMap", Thread.class, Object.class).invoke(local, thread, (Object) null);
    } else {
      Access.declaredMethod(map.getClass(), "set", ThreadLocal.class, Object.class).invoke(map, local, (Object) null);
    }
    Object entry = entryOf(local, thread);
    in.link(entry, NamedFields.of(entry.getClass()).field("value"));
  }

  private Object mapOf(Object local, Thread thread) throws Throwable {
    return Access.declaredMethod(base, "getMap", Thread.class).invoke(local, thread);
  }

  private Object entryOf(Object local, Thread thread) throws Throwable {
    Object map = mapOf(local, thread);
    return map == null ? null : Access.declaredMethod(map.getClass(), "getEntry", ThreadLocal.class).invoke(map, local);
  }
}
