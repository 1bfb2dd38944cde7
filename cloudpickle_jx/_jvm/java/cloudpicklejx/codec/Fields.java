package cloudpicklejx.codec;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.Output;
import java.util.ArrayList;
import java.util.List;

/** A list of fields in stream order. */
public final class Fields {
  public final InstanceField[] all;

  public Fields(List<InstanceField> fields) {
    all = fields.toArray(new InstanceField[0]);
  }

  /** The fields that {@link #describe} wrote, bound to nothing. */
  public static Fields stored(Input description) {
    List<InstanceField> fields = new ArrayList<>();
    for (int left = description.readCount(); left > 0; left--) {
      fields.add(new InstanceField(description.readString(), description.readString()));
    }
    return new Fields(fields);
  }

  public int indexOf(String name) {
    for (int i = 0; i < all.length; i++) {
      if (all[i].name.equals(name)) {
        return i;
      }
    }
    return -1;
  }

  /** The field of that name, or null. */
  public InstanceField named(String name) {
    int index = indexOf(name);
    return index < 0 ? null : all[index];
  }

  public boolean areAllReferences() {
    for (InstanceField field : all) {
      if (field.width != 0) {
        return false;
      }
    }
    return true;
  }

  public void write(Object object, RecordWriter out) {
    for (InstanceField field : all) {
      if (field.width == 0) {
        out.writeReference(field.get(object));
      } else {
        out.data.writeBits(field.bits(object), field.width);
      }
    }
  }

  public void fill(Object shell, RecordReader in) {
    for (InstanceField field : all) {
      if (field.width == 0) {
        in.link(shell, field);
      } else {
        field.setBits(shell, in.readBits(field.width));
      }
    }
  }

  /** As {@link #fill}, but leaves out the references to objects that are not finished. */
  public void fillFinished(Object shell, RecordReader in) {
    for (InstanceField field : all) {
      if (field.width != 0) {
        field.setBits(shell, in.readBits(field.width));
      } else if (in.nextIsFinished()) {
        in.link(shell, field);
      } else {
        in.skipReferences(1);
      }
    }
  }

  /** Finishes what the fields refer to, as far as cycles allow. */
  public void prepare(RecordReader in) {
    for (InstanceField field : all) {
      if (field.width == 0) {
        in.prepare();
      } else {
        in.skip(field.width);
      }
    }
  }

  public void describe(Output out) {
    out.writeCount(all.length);
    for (InstanceField field : all) {
      out.writeString(field.name);
      out.writeString(field.typeName);
    }
  }

  /** Whether the stored fields are these, in any order. */
  public boolean equalStored(Fields stored) {
    for (InstanceField was : stored.all) {
      if (named(was.name) == null || !named(was.name).typeName.equals(was.typeName)) {
        return false;
      }
    }
    return stored.all.length == all.length;
  }
}
