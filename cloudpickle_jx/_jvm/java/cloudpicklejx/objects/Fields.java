package cloudpicklejx.objects;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.Output;
import cloudpicklejx.read.RecordReader;
import cloudpicklejx.write.RecordWriter;
import java.util.ArrayList;
import java.util.List;

/** A list of fields in stream order. */
public final class Fields {
  public final InstanceField[] slots;

  public Fields(List<InstanceField> slots) {
    this.slots = slots.toArray(new InstanceField[0]);
  }

  public int indexOf(String name) {
    for (int i = 0; i < slots.length; i++) {
      if (slots[i].name.equals(name)) {
        return i;
      }
    }
    return -1;
  }

  public void write(Object object, RecordWriter out) {
    for (InstanceField slot : slots) {
      if (slot.width == 0) {
        out.writeReference(slot.get(object));
      } else {
        out.data.writeBits(slot.bits(object), slot.width);
      }
    }
  }

  public void fill(Object shell, RecordReader in) {
    for (InstanceField slot : slots) {
      if (slot.width == 0) {
        in.link(shell, slot);
      } else {
        slot.setBits(shell, in.readBits(slot.width));
      }
    }
  }

  /** Sets the primitives and the immutable values, and leaves the other fields alone. */
  public void fillValues(Object shell, RecordReader in) {
    for (InstanceField slot : slots) {
      if (slot.width != 0) {
        slot.setBits(shell, in.readBits(slot.width));
      } else if (in.nextIsValue()) {
        in.link(shell, slot);
      } else {
        in.skipReferences(1);
      }
    }
  }

  /** Finishes what the fields refer to, as far as cycles allow. */
  public void prepare(RecordReader in) {
    for (InstanceField slot : slots) {
      if (slot.width == 0) {
        in.prepare();
      } else {
        in.skip(slot.width);
      }
    }
  }

  public void describe(Output out) {
    out.writeCount(slots.length);
    for (InstanceField slot : slots) {
      out.writeString(slot.name);
      out.writeString(slot.typeName);
    }
  }

  /**
   * Matches stored fields to these by name.
   *
   * @param exact whether types must be equal and no field may be new
   * @param mayDrop whether a stored field may be gone
   */
  public Fields adapt(Class<?> owner, Input stored, boolean exact, boolean mayDrop) {
    List<InstanceField> matched = new ArrayList<>();
    for (int left = stored.readCount(); left > 0; left--) {
      InstanceField was = new InstanceField(stored.readString(), stored.readString());
      int index = indexOf(was.name);
      if (index < 0 && !mayDrop) {
        throw LoadFailure.changed(owner, "its field " + was.name + " is gone");
      }
      InstanceField now = index < 0 ? was : slots[index];
      if (!now.typeName.equals(was.typeName) && (exact || now.width + was.width > 0)) {
        throw LoadFailure.changed(
            owner, "its field " + was.name + " was " + was.typeName + " and is now " + now.typeName);
      }
      matched.add(now);
    }
    for (InstanceField slot : slots) {
      if (exact && !matched.contains(slot)) {
        throw LoadFailure.changed(owner, "its field " + slot.name + " is new");
      }
    }
    return new Fields(matched);
  }
}
