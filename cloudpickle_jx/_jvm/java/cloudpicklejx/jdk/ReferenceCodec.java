package cloudpicklejx.jdk;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.LateCodec;
import cloudpicklejx.read.RecordReader;
import cloudpicklejx.write.RecordWriter;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;

/** Weak and soft references. The referent lives on only if the loaded graph holds it. */
public final class ReferenceCodec extends LateCodec {
  private static final InstanceField QUEUE = InstanceField.find(Reference.class, "queue");
  private static final Object NO_QUEUE = QUEUE.get(new WeakReference<>(null));

  public ReferenceCodec(Class<?> type) {
    super(type);
  }

  public static boolean covers(Class<?> type) {
    return type == WeakReference.class || type == SoftReference.class;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    if (QUEUE.get(object) != NO_QUEUE) {
      throw new Refusal("it is registered with a ReferenceQueue of this JVM");
    }
    out.writeReference(((Reference<?>) object).get());
  }

  @Override
  public Object finish(Object shell, RecordReader in) {
    Object referent = in.take();
    return type == WeakReference.class ? new WeakReference<>(referent) : new SoftReference<>(referent);
  }
}
