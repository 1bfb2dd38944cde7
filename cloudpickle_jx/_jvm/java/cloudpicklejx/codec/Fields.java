package cloudpicklejx.codec;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.Output;
import java.util.ArrayList;
import java.util.List;

/** A list of fields in stream order. */
public final class Fields {
  public static final Fields NONE = new Fields(List.of());

  public final InstanceField[] all;
  // A record keeps its data apart from its references, so each kind has a loop of its own.
  private final InstanceField[] primitives;
  private final InstanceField[] references;
  private int dataSize;

  public Fields(List<InstanceField> fields) {
    all = fields.toArray(new InstanceField[0]);
    List<InstanceField> withData = new ArrayList<>();
    List<InstanceField> others = new ArrayList<>();
    for (InstanceField field : all) {
      (field.width == 0 ? others : withData).add(field);
      dataSize += field.width;
    }
    primitives = withData.toArray(new InstanceField[0]);
    references = others.toArray(new InstanceField[0]);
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
    return dataSize == 0;
  }

  public void write(Object object, RecordWriter out) {
    Output data = out.data;
    data.reserve(dataSize);
    int at = data.size();
    for (InstanceField field : primitives) {
      data.patch(at, field.bits(object), field.width);
      at += field.width;
    }
    data.resize(at);
    for (InstanceField field : references) {
      out.writeReference(field.get(object));
    }
  }

  public void fill(Object shell, RecordReader in) {
    fillPrimitives(shell, in);
    for (InstanceField field : references) {
      in.link(shell, field);
    }
  }

  /** As {@link #fill}, but leaves out the references to objects that are not finished. */
  public void fillFinished(Object shell, RecordReader in) {
    fillPrimitives(shell, in);
    for (InstanceField field : references) {
      if (in.nextIsFinished()) {
        in.link(shell, field);
      } else {
        in.skipReferences(1);
      }
    }
  }

  private void fillPrimitives(Object shell, RecordReader in) {
    for (InstanceField field : primitives) {
      field.setBits(shell, in.readBits(field.width));
    }
  }

  /** Finishes what the fields refer to, as far as cycles allow. */
  public void prepare(RecordReader in) {
    in.skip(dataSize);
    for (int i = 0; i < references.length; i++) {
      in.prepare();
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
