package cloudpicklejx.jdk;

import cloudpicklejx.codec.RecordReader;

/** The loaded parts of a {@link PartsCodec}, in the order in which they were written. */
final class Parts {
  private final RecordReader in;

  Parts(RecordReader in) {
    this.in = in;
  }

  @SuppressWarnings("unchecked")
  <P> P next() {
    return (P) in.take();
  }

  int nextInt() {
    return this.<Integer>next();
  }

  boolean nextBoolean() {
    return this.<Boolean>next();
  }
}
