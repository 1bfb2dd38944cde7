package cloudpicklejx.jdk;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.LateCodec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Heap buffers. The backing array is a node of its own, so buffers that share one still do. */
public final class BufferCodec extends LateCodec {
  public static final String NAME = "#buffer";
  public static final Codec INSTANCE = new BufferCodec();

  private static final InstanceField MARK = InstanceField.find(Buffer.class, "mark");

  private BufferCodec() {
    super(NAME);
  }

  @Override
  public void write(Object object, RecordWriter out) {
    Buffer buffer = (Buffer) object;
    Class<?> kind = buffer.getClass();
    while (kind.getSuperclass() != Buffer.class) {
      kind = kind.getSuperclass();
    }
    // array() would refuse a read-only buffer.
    Object array = InstanceField.find(kind, "hb").get(buffer);
    if (array == null) {
      throw new Refusal("only a buffer that is backed by an array of its own type can be copied");
    }
    out.writeClass(kind);
    out.writeReference(array);
    out.data.writeCount((int) InstanceField.find(kind, "offset").bits(buffer));
    out.data.writeCount(buffer.capacity());
    out.data.writeCount(buffer.limit());
    out.data.writeCount(buffer.position());
    out.data.writeCount((int) MARK.bits(buffer) + 1);
    out.data.writeCount(buffer.isReadOnly() ? 1 : 0);
    boolean little = kind == ByteBuffer.class && ((ByteBuffer) buffer).order() != ByteOrder.BIG_ENDIAN;
    out.data.writeCount(little ? 1 : 0);
  }

  @Override
  public Object finish(Object shell, RecordReader in) throws ReflectiveOperationException {
    Class<?> kind = in.readClass();
    Object array = in.take();
    Buffer whole = (Buffer) kind.getMethod("wrap", array.getClass()).invoke(null, array);
    int offset = in.readCount();
    Buffer buffer = whole.limit(offset + in.readCount()).position(offset).slice();
    buffer.limit(in.readCount());
    int position = in.readCount();
    int mark = in.readCount() - 1;
    if (mark >= 0) {
      buffer.position(mark).mark();
    }
    buffer.position(position);
    if (in.readCount() != 0) {
      buffer = (Buffer) kind.getMethod("asReadOnlyBuffer").invoke(buffer);
    }
    return in.readCount() != 0 ? ((ByteBuffer) buffer).order(ByteOrder.LITTLE_ENDIAN) : buffer;
  }
}
