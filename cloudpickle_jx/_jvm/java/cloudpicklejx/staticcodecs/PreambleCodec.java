package cloudpicklejx.staticcodecs;

import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.io.Output;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.UsedFields;

/**
 * A {@link Preamble}, as a record that nothing refers to. It has four lists, each after its count: taken fields with
 * a node, pairs of nodes, counters with 8 bytes, and settings with a string.
 */
final class PreambleCodec extends Codec {
  static final Codec INSTANCE = new PreambleCodec();

  private PreambleCodec() {
    super("#preamble");
  }

  @Override
  public boolean isValue() {
    return true;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    Preamble preamble = (Preamble) object;
    out.data.writeCount(preamble.taken.size());
    for (int i = 0; i < preamble.taken.size(); i++) {
      writeName(preamble.taken.get(i), out.data);
      out.data.writeCount(preamble.held.get(i) == null ? 0 : out.nodeOf(preamble.held.get(i)));
    }
    out.data.writeCount(preamble.changed.size() / 2);
    for (Object each : preamble.changed) {
      out.data.writeCount(out.nodeOf(each));
    }
    out.data.writeCount(preamble.counts.size());
    for (StaticField field : preamble.counts.keySet()) {
      writeName(field, out.data);
      out.data.writeBits(preamble.counts.get(field), 8);
    }
    out.data.writeCount(preamble.settings.size());
    for (StaticField field : preamble.settings) {
      writeName(field, out.data);
      out.data.writeString(field.spelledValue());
    }
  }

  /** The stream does not need the field's class: a loader that lacks it has nothing to count or compare. */
  private static void writeName(StaticField field, Output out) {
    out.writeString(field.owner.getName());
    out.writeString(field.name);
  }

  /** Runs before any hook, so that an object which a hook makes gets a new id. */
  @Override
  public Object create(RecordReader in) {
    StaticsReader statics = in.shared(StaticsReader.class);
    for (int left = in.readCount(); left > 0; left--) {
      statics.noteTaken(statics.findField(in), in.readCount());
    }
    for (int left = in.readCount(); left > 0; left--) {
      statics.noteChanged(in.readCount(), in.readCount());
    }
    for (int left = in.readCount(); left > 0; left--) {
      StaticField field = statics.findField(in);
      long count = in.readBits(8);
      if (field != null && field.count() != null && field.count() < count && !statics.isTaken(field)) {
        raise(field, count, statics);
      }
    }
    for (int left = in.readCount(); left > 0; left--) {
      StaticField field = statics.findField(in);
      String value = in.readString();
      if (field != null && field.isComparable() && !value.equals(field.spelledValue())) {
        statics.warn(field, "is a setting, and has another value here than where the stream was written");
      }
    }
    return this;
  }

  private static void raise(StaticField field, long count, StaticsReader statics) {
    if (UsedFields.mayIndex(field)) {
      statics.warn(field, "had counted further where the stream was written. It is not raised, because it may describe"
          + " a static array or collection of its class");
    } else {
      field.raiseCount(count);
    }
  }
}
