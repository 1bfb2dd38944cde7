package cloudpicklejx.codec;

import cloudpicklejx.access.Migration;
import cloudpicklejx.io.Input;

/** Reads as null the objects of a class that migrate says has been removed. */
public final class RemovedCodec extends Codec {
  public RemovedCodec() {
    super(Migration.REMOVED);
  }

  @Override
  public void write(Object object, RecordWriter out) {
    throw new UnsupportedOperationException("this codec only reads");
  }

  @Override
  public Object create(RecordReader in) {
    return null;
  }

  @Override
  public Codec adapt(Input stored) {
    return this;
  }
}
