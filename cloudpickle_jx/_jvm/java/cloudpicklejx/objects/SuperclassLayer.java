package cloudpicklejx.objects;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Fields;
import cloudpicklejx.codec.Layer;
import cloudpicklejx.codec.PlainLayer;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.io.Output;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The part of a Serializable object that its plain superclasses declare, where hooks have a say in it.
 *
 * <p>The JDK's streams store none of that part, and hooks that were written for them may build it again. So hooks
 * that may change it get it as the constructor made it. If they leave it alone, all of it is then set to the stored
 * state. Otherwise none is, and the object is exactly what the JDK's streams give.
 */
final class SuperclassLayer extends Layer {
  /** What the hooks' code does with the part. */
  enum Use {
    /** With these two it gets its stored state before the hooks run. */
    NONE,
    READ,
    MAY_CHANGE,
    /** In a readResolve, a validation or the hook of another object, so it is watched until the end of the load. */
    MAY_CHANGE_LATER,
    /** What they work out from the constructor's state would not fit another, so that state stays. */
    DERIVED_FROM
  }

  final List<PlainLayer> parts;
  /** All the fields of the parts, in the order of a record. */
  private final Fields fields;
  private final Use use;
  private final Anatomy described;

  /** @param described has the same records */
  SuperclassLayer(Anatomy described, Use use) {
    super(described.firstPlainSuperclass(), Kind.SUPERCLASSES);
    this.described = described;
    this.use = use;
    parts = described.superclassParts();
    fields = new Fields(described.superclassFields());
  }

  @Override
  public void describe(Output out) {
    out.writeCount(parts.size());
    parts.forEach(part -> ObjectCodec.describeLayer(part, out));
  }

  @Override
  public void write(Object object, RecordWriter out) {
    parts.forEach(part -> part.write(object, out));
  }

  /** Only passes over the layer: {@link #watchHooks} sets its fields. */
  @Override
  public void fill(Object shell, RecordReader in) {
    for (InstanceField field : fields.all) {
      in.skip(field.width);
      in.skipReferences(field.width == 0 ? 1 : 0);
    }
  }

  @Override
  public boolean needsFinish() {
    return true;
  }

  @Override
  public Consumer<RecordReader> watchHooks(Object shell, RecordReader record) {
    if (use == Use.NONE || use == Use.READ) {
      RecordReader in = described.moveToSuperclasses(record.copy());
      fields.fill(shell, in.copy());
      if (use == Use.READ) {
        fields.prepare(in);
      }
    }
    if (use != Use.MAY_CHANGE && use != Use.MAY_CHANGE_LATER) {
      return null;
    }
    List<InstanceField> watched = new ArrayList<>(InstanceField.allOf(owner));
    watched.addAll(List.of(fields.all));
    StateWatch watch = new StateWatch(shell, watched, record);
    Consumer<RecordReader> restore = in -> {
      if (!watch.seesChange()) {
        fields.fill(shell, in);
      }
    };
    return use == Use.MAY_CHANGE ? restore : in -> in.afterValidations(() -> restore.accept(in));
  }
}
