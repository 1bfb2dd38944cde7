package cloudpicklejx;

/** Stands for a class that cannot be copied. Its constants can still go by name. */
final class RefusedCodec extends Codec {
  private final String reason;
  private final Constants constants;

  RefusedCodec(Class<?> type, String reason) {
    super(type);
    this.reason = reason;
    constants = Constants.of(type);
  }

  @Override
  Codec choose(Object object, GraphWriter writer) {
    if (constants.holds(object)) {
      return Constants.CODEC;
    }
    if (object == System.out || object == System.err) {
      return NamedCodec.CONSOLE;
    }
    throw new Refusal(reason);
  }

  @Override
  void write(Object object, RecordWriter out) {
    throw new Refusal(reason);
  }

  @Override
  Object create(RecordReader in) {
    throw adaptFailure();
  }

  @Override
  Codec adapt(Input stored) {
    throw adaptFailure();
  }

  private LoadFailure adaptFailure() {
    return LoadFailure.changed(type, "now " + reason);
  }
}
