package cloudpicklejx.jdk;

import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;

/** Sends a few objects of a class to another codec than the rest. It writes and reads nothing itself. */
public abstract class Chooser extends Codec {
  private final Codec usual;

  Chooser(Codec usual) {
    super(usual.name);
    this.usual = usual;
  }

  /** The codec that reads the records which are stored under the class's name. */
  public static Codec usualOf(Codec codec) {
    return codec instanceof Chooser ? usualOf(((Chooser) codec).usual) : codec;
  }

  /** The codec that this one object has instead of its class's, or null. */
  public final Codec exceptionOrNull(Object object) {
    return exceptionFor(object);
  }

  /** Null for an object that is like the rest. */
  abstract Codec exceptionFor(Object object);

  @Override
  public final Codec choose(Object object, RecordWriter out) {
    Codec exception = exceptionFor(object);
    return exception != null ? exception : usual.choose(object, out);
  }

  @Override
  public final void write(Object object, RecordWriter out) {
    throw new UnsupportedOperationException();
  }

  @Override
  public final Object create(RecordReader in) {
    throw new UnsupportedOperationException();
  }
}
