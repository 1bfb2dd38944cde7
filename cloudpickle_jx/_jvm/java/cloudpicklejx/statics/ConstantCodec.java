package cloudpicklejx.statics;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.read.RecordReader;
import cloudpicklejx.write.RecordWriter;

/** A constant that is only named: its field's class, and the field. */
final class ConstantCodec extends Codec {
  static final Codec INSTANCE = new ConstantCodec();

  private ConstantCodec() {
    super("#constant");
  }

  @Override
  public boolean isValue() {
    return true;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    writeField(out.writer.statics.finder.placeOf(object).field, out);
    out.writer.statics.mention(object.getClass());
  }

  @Override
  public Object create(RecordReader in) {
    StaticField field = readField(in);
    if (field.get() == null) {
      throw LoadFailure.changed(field.owner, "its constant " + field.name + " is null");
    }
    return field.get();
  }

  static void writeField(StaticField field, RecordWriter out) {
    out.writeClass(field.owner);
    out.data.writeString(field.name);
  }

  /** Initializes the field's class. */
  static StaticField readField(RecordReader in) {
    Class<?> owner = in.readClass();
    String name = in.readString();
    StaticField field = StaticField.find(owner, name);
    if (field == null || field.width != 0) {
      throw LoadFailure.changed(owner, "its " + (owner.isEnum() ? "enum " : "") + "constant " + name + " is gone");
    }
    in.reader.statics.initialize(owner);
    return field;
  }
}
