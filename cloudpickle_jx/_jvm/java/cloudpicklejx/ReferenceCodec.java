package cloudpicklejx;

import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;

/** Weak and soft references. The referent lives on only if the loaded graph holds it. */
final class ReferenceCodec extends LateCodec {
  private static final Slot QUEUE = Slot.find(Reference.class, "queue");
  private static final Object NO_QUEUE = QUEUE.get(new WeakReference<>(null));

  ReferenceCodec(Class<?> type) {
    super(type);
  }

  static boolean covers(Class<?> type) {
    return type == WeakReference.class || type == SoftReference.class;
  }

  @Override
  void write(Object object, RecordWriter out) {
    if (QUEUE.get(object) != NO_QUEUE) {
      throw new Refusal("it is registered with a ReferenceQueue of this JVM");
    }
    out.writeReference(((Reference<?>) object).get());
  }

  @Override
  Object finish(Object shell, RecordReader in) {
    Object referent = in.take();
    return type == WeakReference.class ? new WeakReference<>(referent) : new SoftReference<>(referent);
  }
}
