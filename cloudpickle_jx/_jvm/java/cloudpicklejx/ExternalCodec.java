package cloudpicklejx;

/**
 * A node whose object arrives through the Python side of the stream: a Python callback, the
 * result of a reducer, a large array, or an object of an earlier dump.
 */
final class ExternalCodec extends LateCodec {
  static final String NAME = "#external";
  static final Codec INSTANCE = new ExternalCodec();

  private ExternalCodec() {
    super(NAME);
  }

  @Override
  void write(Object object, RecordWriter out) {}

  @Override
  Object finish(Object shell, RecordReader in) {
    throw new LoadFailure("a Java object was needed before a Python object that it holds was loaded");
  }
}
