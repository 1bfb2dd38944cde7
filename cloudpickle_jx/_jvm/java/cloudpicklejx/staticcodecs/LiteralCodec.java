package cloudpicklejx.staticcodecs;

import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;

/** A string literal. Code such as {@code mode == FAST} needs it interned again. */
final class LiteralCodec extends Codec {
  static final Codec INSTANCE = new LiteralCodec();

  private LiteralCodec() {
    super("#literal");
  }

  @Override
  public boolean isValue() {
    return true;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    out.data.writeString((String) object);
  }

  @Override
  public Object create(RecordReader in) {
    return in.readString().intern();
  }
}
