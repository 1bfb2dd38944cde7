package cloudpicklejx.staticcodecs;

import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;

/** Any constant, in a copy that stays in this JVM. Such a copy shares it, so no record of it is ever read. */
final class SharedCodec extends Codec {
  static final Codec INSTANCE = new SharedCodec();

  private SharedCodec() {
    super("#shared");
  }

  @Override
  public boolean isValue() {
    return true;
  }

  @Override
  public void write(Object object, RecordWriter out) {}

  @Override
  public Object create(RecordReader in) {
    throw new UnsupportedOperationException();
  }
}
