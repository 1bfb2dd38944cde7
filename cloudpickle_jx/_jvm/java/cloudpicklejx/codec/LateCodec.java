package cloudpicklejx.codec;

/** For objects that have no shell: they are made in one step, from what they refer to. */
public abstract class LateCodec extends Codec {
  public LateCodec(Class<?> type) {
    super(type);
  }

  public LateCodec(String name) {
    super(name);
  }

  @Override
  public final boolean needsFinish() {
    return true;
  }

  @Override
  public final boolean resolves() {
    return true;
  }

  @Override
  public final boolean isBuiltLate() {
    return true;
  }

  @Override
  public abstract Object finish(Object shell, RecordReader in) throws Throwable;
}
