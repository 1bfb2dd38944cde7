package cloudpicklejx.version1;

import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;

/** Reads as another codec does, but has the load make every object, and set all its fields, before any hook runs. */
final class UnorderedCodec extends Codec {
  private final Codec codec;

  UnorderedCodec(Codec codec) {
    super(codec.name);
    this.codec = codec;
  }

  @Override
  public boolean has(Trait trait) {
    switch (trait) {
      // This keeps the record until the whole batch is parsed.
      case RUNS_APPLICATION_CODE: return true;
      case CONSTRUCTS: case HOOKED: case LANDS_LAST: case GROWS: return false;
      case KEY_BY_VALUE: return codec.has(trait) && !codec.has(Trait.HOOKED);
      default: return codec.has(trait);
    }
  }

  @Override public Object create(RecordReader in) throws Throwable { return codec.create(in); }
  @Override public void fill(Object shell, RecordReader in) { codec.fill(shell, in); }
  @Override public Object finish(Object shell, RecordReader in) throws Throwable { return codec.finish(shell, in); }
  @Override public boolean needsFinish() { return codec.needsFinish(); }
  @Override public boolean resolves() { return codec.resolves(); }
  @Override public boolean isBuiltLate() { return codec.isBuiltLate(); }
  @Override public boolean isValue() { return codec.isValue(); }
}
