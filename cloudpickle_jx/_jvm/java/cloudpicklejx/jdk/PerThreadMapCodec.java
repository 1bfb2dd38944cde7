package cloudpicklejx.jdk;

import cloudpicklejx.access.NamedFields;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import java.util.Map;
import java.util.WeakHashMap;

/** A WeakHashMap whose keys are threads is a thread-local by another name, and is copied like one. */
final class PerThreadMapCodec extends Codec {
  static final String NAME = "#per-thread-map";
  static final Codec INSTANCE = new PerThreadMapCodec();

  private PerThreadMapCodec() {
    super(NAME);
  }

  static boolean covers(Object object) {
    Map<?, ?> map = object.getClass() == WeakHashMap.class ? (Map<?, ?>) object : Map.of();
    return !map.isEmpty() && map.keySet().stream().allMatch(Thread.class::isInstance);
  }

  @Override
  public void write(Object object, RecordWriter out) {
    Map<?, ?> map = (Map<?, ?>) object;
    out.data.writeCount(map.containsKey(out.caller()) ? 1 : 0);
    out.writeReference(map.get(out.caller()));
  }

  @Override
  public Object create(RecordReader in) {
    return new WeakHashMap<Thread, Object>();
  }

  @Override
  @SuppressWarnings("unchecked")
  public void fill(Object shell, RecordReader in) {
    Map<Thread, Object> map = (Map<Thread, Object>) shell;
    if (in.readCount() != 0) {
      map.put(in.caller(), null);
      Object entry = map.entrySet().iterator().next();
      in.link(entry, NamedFields.of(entry.getClass()).field("value"));
    }
  }
}
