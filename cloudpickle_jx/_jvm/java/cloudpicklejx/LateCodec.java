package cloudpicklejx;

/** For objects that have no shell: they are made in one step, from what they refer to. */
abstract class LateCodec extends Codec {
  LateCodec(Class<?> type) {
    super(type);
  }

  LateCodec(String name) {
    super(name);
  }

  @Override
  final Object create(RecordReader in) {
    return null;
  }

  @Override
  final boolean needsFinish() {
    return true;
  }

  @Override
  final boolean resolves() {
    return true;
  }

  @Override
  final boolean isBuiltLate() {
    return true;
  }

  @Override
  abstract Object finish(Object shell, RecordReader in) throws Throwable;
}
