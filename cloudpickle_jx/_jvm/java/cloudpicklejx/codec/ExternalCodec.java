package cloudpicklejx.codec;

import cloudpicklejx.LoadFailure;

/**
 * A node whose object arrives through the Python side of the stream: a Python callback, the
 * result of a reducer, a large array, or an object of an earlier dump.
 */
public final class ExternalCodec extends LateCodec {
  public static final String NAME = "#external";
  public static final Codec INSTANCE = new ExternalCodec();

  private ExternalCodec() {
    super(NAME);
  }

  @Override
  public void write(Object object, RecordWriter out) {}

  @Override
  public Object finish(Object shell, RecordReader in) {
    throw new LoadFailure("a Java object was needed before a Python object that it holds was loaded");
  }
}
