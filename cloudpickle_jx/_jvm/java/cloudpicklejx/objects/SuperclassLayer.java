package cloudpicklejx.objects;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.io.Output;
import cloudpicklejx.read.RecordReader;
import cloudpicklejx.write.RecordWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * The part of a Serializable object that its plain superclasses declare, for a load that runs their constructor.
 *
 * <p>The JDK's streams store none of that part, and hooks that were written for them may build it again. So the
 * hooks get the part as the constructor made it. If they leave it alone, all of it is then set to the stored
 * state. Otherwise none is, and the object is exactly what the JDK's streams give.
 */
final class SuperclassLayer extends Layer {
  final List<PlainLayer> parts;
  private final Class<?> type;
  private final boolean waitsForAllHooks;

  /** @param waitsForAllHooks whether code that runs later in the load than the object's readObject may use the part */
  SuperclassLayer(Anatomy anatomy, List<PlainLayer> parts, boolean waitsForAllHooks) {
    super(anatomy.firstPlainSuperclass(), Kind.SUPERCLASSES);
    this.type = anatomy.type;
    this.parts = parts;
    this.waitsForAllHooks = waitsForAllHooks;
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
  public Consumer<RecordReader> watchHooks(Object shell) {
    HookCode hooks = HookCode.of(type);
    boolean isLate = waitsForAllHooks || hooks.usesSuperclassesLate();
    // What has been worked out from the constructor's state, be it a field or a place in a table, would not fit another.
    if (hooks.derivesFromSuperclasses() || isLate && Anatomy.comparesByValue(type)) {
      return null;
    }
    List<InstanceField> watched = new ArrayList<>(InstanceField.allOf(owner));
    parts.forEach(part -> watched.addAll(Arrays.asList(part.fields.all)));
    StateWatch watch = new StateWatch(shell, watched);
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
}
