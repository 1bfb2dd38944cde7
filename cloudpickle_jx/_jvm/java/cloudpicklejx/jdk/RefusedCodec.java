package cloudpicklejx.jdk;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.Refusal;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.io.Input;

/** Stands for a class that cannot be copied. Its constants can still go by name. */
public final class RefusedCodec extends Codec {
  private final String reason;

  public RefusedCodec(Class<?> type, String reason) {
    super(type);
    this.reason = reason;
  }

  @Override
  public Codec choose(Object object, RecordWriter out) {
    throw new Refusal(reason);
  }

  @Override
  public Object create(RecordReader in) {
    return adapt(in);
  }

  @Override
  public Codec adapt(Input stored) {
    throw LoadFailure.changed(type, "now " + reason);
  }
}
