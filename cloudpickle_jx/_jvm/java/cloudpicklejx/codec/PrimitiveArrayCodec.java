package cloudpicklejx.codec;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.io.Memory;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;

/** Arrays of primitives. Large ones leave the records and travel as pickle buffers. */
public final class PrimitiveArrayCodec extends Codec {
  private static final int LARGE = 1 << 16;

  private final int width;

  public PrimitiveArrayCodec(Class<?> type) {
    super(type);
    width = InstanceField.widthOf(type.getComponentType().getName());
  }

  @Override
  public Codec choose(Object object, RecordWriter out) {
    return (long) Array.getLength(object) * width >= LARGE ? ExternalCodec.INSTANCE : this;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    int length = Array.getLength(object);
    out.data.writeCount(length);
    Memory.put(object, 0, length, out.data.extend(length * width));
  }

  @Override
  public Object create(RecordReader in) {
    int length = in.readCount();
    ByteBuffer source = in.view((long) length * width);
    Object array = Array.newInstance(type.getComponentType(), length);
    Memory.get(source, array, 0, length);
    return array;
  }
}
