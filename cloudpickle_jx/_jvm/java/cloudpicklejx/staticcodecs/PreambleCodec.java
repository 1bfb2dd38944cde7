package cloudpicklejx.staticcodecs;

import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.UsedFields;
import java.util.List;

/**
 * What a reader has to know of static fields before it makes any object of a batch, as a record that nothing refers to.
 *
 * <p>It is a list of notes. Each has a kind, a field's class and name, a text, and two nodes. The stream does not need
 * the field's class: a loader that lacks it has nothing to count or compare.
 */
final class PreambleCodec extends Codec {
  static final Codec INSTANCE = new PreambleCodec();

  enum Kind {
    /** A {@link StaticState} in the stream has the field. The node is its object, unless Python has that already. */
    TAKEN,
    /** The nodes are an object as such a state has it, and as the graph has it. The field means nothing. */
    CHANGED,
    /** The text is the value. */
    COUNTER,
    SETTING,
    /** The rest of the graph holds fixed parts of the field's singleton. */
    SHARES_FIXED_PARTS,
    SHARES_OTHER_PARTS
  }

  static final class Note {
    final Kind kind;
    final StaticField field;
    final String text;
    final Object first;
    final Object second;

    Note(Kind kind, StaticField field, String text, Object first, Object second) {
      this.kind = kind;
      this.field = field;
      this.text = text;
      this.first = first;
      this.second = second;
    }
  }

  private PreambleCodec() {
    super("#preamble");
  }

  @Override
  public boolean isValue() {
    return true;
  }

  @Override
  public void write(Object notes, RecordWriter out) {
    out.data.writeCount(((List<?>) notes).size());
    for (Object each : (List<?>) notes) {
      Note note = (Note) each;
      out.data.writeCount(note.kind.ordinal());
      out.data.writeString(note.field.owner.getName());
      out.data.writeString(note.field.name);
      out.data.writeString(note.text);
      out.data.writeCount(note.first == null ? 0 : out.nodeOf(note.first));
      out.data.writeCount(note.second == null ? 0 : out.nodeOf(note.second));
    }
  }

  /** Runs before any hook, so that an object which a hook makes gets a new id. */
  @Override
  public Object create(RecordReader in) {
    StaticsReader statics = in.shared(StaticsReader.class);
    for (int left = in.readCount(); left > 0; left--) {
      Kind kind = Kind.values()[in.readCount()];
      StaticField field = statics.findField(in);
      String text = in.readString();
      int first = in.readCount();
      int second = in.readCount();
      if (kind == Kind.CHANGED) {
        statics.laterNodes.put(first, second);
      } else if (field != null && kind == Kind.TAKEN) {
        statics.noteTaken(field, first);
      } else if (field != null && !statics.isTaken(field)) {
        apply(kind, field, text, statics);
      }
    }
    return this;
  }

  private static void apply(Kind kind, StaticField field, String text, StaticsReader statics) {
    if (kind == Kind.SETTING) {
      if (field.spelledValue() != null && !text.equals(field.spelledValue())) {
        statics.warn(field, "is a setting, and has another value here than where the stream was written");
      }
    } else if (kind != Kind.COUNTER) {
      SingletonCodec.noteSharing(field, kind, statics);
    } else if (field.count() != null && field.count() < Long.parseLong(text)) {
      if (UsedFields.mayIndex(field)) {
        statics.warn(field, "had counted further where the stream was written. It is not raised, because it may"
            + " describe a static array or collection of its class");
      } else {
        field.raiseCount(Long.parseLong(text));
      }
    }
  }
}
