package cloudpicklejx.codec;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.io.Output;
import java.util.AbstractList;

/** Fields that are copied as they are, transient and final ones too. */
public class PlainLayer extends Layer {
  public final Fields fields;

  /** Every instance field that the class declares. */
  public PlainLayer(Class<?> owner, Kind kind) {
    this(owner, kind, new Fields(InstanceField.declaredBy(owner)));
  }

  public PlainLayer(Class<?> owner, Kind kind, Fields fields) {
    super(owner, kind);
    this.fields = fields;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    // AbstractList's one field counts modifications.
    if (owner != AbstractList.class || !out.isForDigest()) {
      fields.write(object, out);
    }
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
  public void describe(Output out) {
    fields.describe(out);
  }
}
