package cloudpicklejx.objects;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Layer;
import cloudpicklejx.codec.PlainLayer;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.io.Output;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * The part of a Serializable object that its plain superclasses declare, where hooks have a say in it.
 *
 * <p>The JDK's streams store none of that part, and hooks that were written for them may build it again. So the
 * hooks get the part as the constructor made it. If they leave it alone, all of it is then set to the stored
 * state. Otherwise none is, and the object is exactly what the JDK's streams give.
 */
final class SuperclassLayer extends Layer {
  /** When the part gets its stored state. */
  enum Timing {
    /** For hooks that cannot change it, and so need no constructor. */
    BEFORE_HOOKS,
    AFTER_OWN_HOOKS,
    /** Other objects' hooks may change it, so it waits for the end of the load. */
    AFTER_ALL_HOOKS
  }

  final List<PlainLayer> parts;
  private final Anatomy anatomy;
  private final Timing timing;

  /** @param anatomy the one that is to have this layer */
  SuperclassLayer(Anatomy anatomy, List<PlainLayer> parts, Timing timing) {
    super(anatomy.firstPlainSuperclass(), Kind.SUPERCLASSES);
    this.anatomy = anatomy;
    this.parts = parts;
    this.timing = timing;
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
    for (PlainLayer part : parts) {
      for (InstanceField field : part.fields.all) {
        in.skip(field.width);
        in.skipReferences(field.width == 0 ? 1 : 0);
      }
    }
  }

  @Override
  public void finish(Object shell, RecordReader in) {
    fill(shell, in);
  }

  @Override
  public boolean needsFinish() {
    return true;
  }

  @Override
  public Consumer<RecordReader> watchHooks(Object shell, RecordReader record) {
    HookCode hooks = HookCode.of(anatomy.type);
    if (timing == Timing.BEFORE_HOOKS) {
      restoreAhead(shell, record.copy(), hooks.readsSuperclasses());
      return null;
    }
    boolean isLate = timing == Timing.AFTER_ALL_HOOKS || hooks.usesSuperclassesLate();
    // What has been worked out from the constructor's state, be it a field or a place in a table, would not fit another.
    if (hooks.derivesFromSuperclasses() || isLate && Anatomy.comparesByValue(anatomy.type)) {
      return null;
    }
    List<InstanceField> watched = new ArrayList<>(InstanceField.allOf(owner));
    parts.forEach(part -> watched.addAll(Arrays.asList(part.fields.all)));
    StateWatch watch = new StateWatch(shell, watched, record);
    return in -> {
      Runnable restore = () -> {
        if (!watch.seesChange()) {
          parts.forEach(part -> part.fill(shell, in));
        }
      };
      if (isLate) {
        in.afterValidations(restore);
      } else {
        restore.run();
      }
    };
  }

  private void restoreAhead(Object shell, RecordReader in, boolean isRead) {
    // Filling an object that is thrown away moves the reader past the layers that come first.
    Object scratch = Access.allocate(anatomy.type);
    anatomy.layers.subList(0, anatomy.layers.indexOf(this)).forEach(layer -> layer.fill(scratch, in));
    RecordReader again = in.copy();
    parts.forEach(part -> part.fill(shell, in));
    if (isRead) {
      parts.forEach(part -> part.finish(shell, again));
    }
  }
}
