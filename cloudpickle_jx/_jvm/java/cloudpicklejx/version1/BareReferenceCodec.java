package cloudpicklejx.version1;

import cloudpicklejx.codec.LateCodec;
import cloudpicklejx.codec.RecordReader;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;

/** A weak or soft reference of which nothing but the referent was stored. */
final class BareReferenceCodec extends LateCodec {
  BareReferenceCodec(Class<?> type) {
    super(type);
  }

  @Override
  public Object finish(Object shell, RecordReader in) {
    return type == WeakReference.class ? new WeakReference<>(in.take()) : new SoftReference<>(in.take());
  }
}
