package cloudpicklejx.codec;

import cloudpicklejx.io.Memory;
import java.lang.reflect.Array;

/** Arrays of primitives. Large ones leave the records and travel as pickle buffers. */
public final class PrimitiveArrayCodec extends Codec {
  private static final int LARGE = 1 << 16;

  private final int width;

  public PrimitiveArrayCodec(Class<?> type) {
    super(type);
    width = Memory.width(type);
  }

  @Override
  public Codec choose(Object object, RecordWriter out) {
    return (long) Array.getLength(object) * width >= LARGE ? ExternalCodec.INSTANCE : this;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    int length = Array.getLength(object);
    out.data.writeCount(length);
    Memory.write(object, width, 0, length, out.data);
  }

  @Override
  public Object create(RecordReader in) {
    return Memory.read(type, width, in.readCount(), in);
  }
}
