package cloudpicklejx.jdk;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Constructor;

/** Weak and soft references. The referent lives on only if the loaded graph holds it. */
final class ReferenceCodec extends BaseClassCodec {
  static final InstanceField QUEUE = InstanceField.find(Reference.class, "queue");
  private static final InstanceField REFERENT = InstanceField.find(Reference.class, "referent");
  private static final MethodHandle GET = Access.declaredMethod(Reference.class, "get");

  private final Constructor<?> constructor;

  ReferenceCodec(Class<?> type) {
    super(type, baseOf(type));
    constructor = borrow(baseOf(type), Object.class);
  }

  private static Class<?> baseOf(Class<?> type) {
    return SoftReference.class.isAssignableFrom(type) ? SoftReference.class : WeakReference.class;
  }

  @Override
  void writeBase(Object reference, RecordWriter out) throws Throwable {
    out.writeReference((Object) GET.invoke(reference));
    // The JDK marks "no queue" and "enqueued" with queues of a private class.
    Object queue = QUEUE.get(reference);
    boolean isMarker = queue.getClass().getEnclosingClass() == ReferenceQueue.class;
    out.data.writeCount(isMarker ? 0 : 1);
    if (!isMarker) {
      out.writeReference(queue);
    }
  }

  @Override
  public Object create(RecordReader in) throws ReflectiveOperationException {
    return constructor.newInstance((Object) null);
  }

  @Override
  void fillBase(Object shell, RecordReader in) {
    in.link(shell, REFERENT);
    if (in.readCount() != 0) {
      in.link(shell, QUEUE);
    }
  }
}
