package cloudpicklejx.staticcodecs;

import cloudpicklejx.ClassChanges;
import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Migration;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.statics.StaticField;

/** A constant that is only named: its field's class, and the field. */
public final class ConstantCodec extends Codec {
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
    StaticsWriter statics = out.shared(StaticsWriter.class);
    writeField(statics.known.placeOf(object).field, out);
    statics.mention(object.getClass());
  }

  @Override
  public Object create(RecordReader in) {
    return objectIn(readField(in));
  }

  public static Object objectIn(StaticField field) {
    if (field.width != 0 || field.get() == null) {
      throw LoadFailure.changed(field.owner, "its constant " + field.name + " holds no object");
    }
    return field.get();
  }

  static void writeField(StaticField field, RecordWriter out) {
    out.writeClass(field.owner);
    out.data.writeString(field.name);
  }

  /** Initializes the field's class. */
  public static StaticField readField(RecordReader in) {
    Class<?> owner = in.readClass();
    String name = in.readString();
    StaticField field = StaticField.find(owner, name);
    field = field != null ? field : StaticField.find(owner, Migration.presentMember(owner, name));
    if (field == null) {
      throw LoadFailure.of(new ClassChanges().constantGone(owner, name));
    }
    in.shared(StaticsReader.class).initialize(owner);
    return field;
  }
}
