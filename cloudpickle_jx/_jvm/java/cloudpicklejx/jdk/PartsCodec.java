package cloudpicklejx.jdk;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.LateCodec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import java.util.List;

/** Writes an object as a list of parts, from which public methods build it again on any JDK. */
final class PartsCodec<T> extends LateCodec {
  interface Splitter<T> {
    Object[] split(T object) throws Throwable;
  }

  interface Builder {
    Object build(RecordReader in) throws Throwable;
  }

  private final Class<T> covered;
  private final Splitter<T> splitter;
  private final Builder builder;

  PartsCodec(String name, Class<T> covered, Splitter<T> splitter, Builder builder) {
    super(name);
    this.covered = covered;
    this.splitter = splitter;
    this.builder = builder;
  }

  static Object[] parts(Object... parts) {
    return parts;
  }

  static Codec covering(List<PartsCodec<?>> codecs, Class<?> type) {
    for (PartsCodec<?> codec : codecs) {
      if (codec.covered.isAssignableFrom(type)) {
        return codec;
      }
    }
    return null;
  }

  static Codec named(List<PartsCodec<?>> codecs, String name) {
    for (Codec codec : codecs) {
      if (codec.name.equals(name)) {
        return codec;
      }
    }
    throw LoadFailure.damaged("unknown record kind " + name);
  }

  @Override
  public void write(Object object, RecordWriter out) throws Throwable {
    for (Object part : splitter.split(covered.cast(object))) {
      out.writeReference(part);
    }
  }

  @Override
  public Object finish(Object shell, RecordReader in) throws Throwable {
    return builder.build(in);
  }
}
