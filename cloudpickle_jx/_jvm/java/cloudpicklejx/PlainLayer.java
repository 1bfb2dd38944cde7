package cloudpicklejx;

/** Every instance field of a class that is not Serializable, transient and final ones too. */
final class PlainLayer extends Layer {
  final Fields fields;

  PlainLayer(Class<?> owner) {
    this(owner, new Fields(Slot.declaredBy(owner)));
  }

  private PlainLayer(Class<?> owner, Fields fields) {
    super(owner);
    this.fields = fields;
  }

  @Override
  void write(Object object, RecordWriter out) {
    fields.write(object, out);
  }

  @Override
  void fill(Object shell, RecordReader in) {
    fields.fill(shell, in);
  }

  @Override
  void finish(Object shell, RecordReader in) {
    fields.prepare(in);
  }

  @Override
  boolean needsFinish() {
    return false;
  }

  @Override
  void describe(Output out) {
    fields.describe(out);
  }

  @Override
  Layer adapt(Input stored) {
    return new PlainLayer(owner, fields.adapt(owner, stored, true, false));
  }
}
