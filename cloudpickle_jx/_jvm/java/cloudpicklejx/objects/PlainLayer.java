package cloudpicklejx.objects;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.Output;
import cloudpicklejx.read.RecordReader;
import cloudpicklejx.write.RecordWriter;

/** Every instance field of a class that is not Serializable, transient and final ones too. */
public final class PlainLayer extends Layer {
  public final Fields fields;

  public PlainLayer(Class<?> owner) {
    this(owner, new Fields(InstanceField.declaredBy(owner)));
  }

  private PlainLayer(Class<?> owner, Fields fields) {
    super(owner);
    this.fields = fields;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    fields.write(object, out);
  }

  @Override
  public void fill(Object shell, RecordReader in) {
    fields.fill(shell, in);
  }

  @Override
  public void finish(Object shell, RecordReader in) {
    fields.prepare(in);
  }

  @Override
  public boolean needsFinish() {
    return false;
  }

  @Override
  public void describe(Output out) {
    fields.describe(out);
  }

  @Override
  public Layer adapt(Input stored) {
    return new PlainLayer(owner, fields.adapt(owner, stored, true, false));
  }
}
