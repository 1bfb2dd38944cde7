package cloudpicklejx.version2;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Fields;
import cloudpicklejx.codec.Layer;
import cloudpicklejx.codec.PlainLayer;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.codec.ScalarCodec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The part of an object that it inherits from plain superclasses, where its hooks may rebuild that part.
 *
 * <p>The hooks start from the superclass's constructor, as under the JDK, and the fields that they change stay so.
 * Each other field is then set to its stored value.
 */
final class InheritedLayer extends Layer {
  private final List<PlainLayer> parts;
  final List<InstanceField> stored = new ArrayList<>();
  /** Whether a count before each reference says if it is there. Layers stored as plain ones have none. */
  private final boolean hasMarks;

  InheritedLayer(Class<?> lowest, List<PlainLayer> parts, boolean hasMarks) {
    super(lowest, Kind.INHERITED);
    this.parts = parts;
    this.hasMarks = hasMarks;
    for (PlainLayer part : parts) {
      stored.addAll(Arrays.asList(part.fields.all));
    }
  }

  /** A layer for the same records that passes over the other fields. */
  InheritedLayer only(Predicate<InstanceField> isKept) {
    List<PlainLayer> some = new ArrayList<>();
    parts.forEach(part -> some.add(only(part, isKept)));
    return new InheritedLayer(owner, some, hasMarks);
  }

  static PlainLayer only(PlainLayer layer, Predicate<InstanceField> isKept) {
    List<InstanceField> some = new ArrayList<>();
    for (InstanceField field : layer.fields.all) {
      some.add(isKept.test(field) ? field : new InstanceField(field.name, field.typeName));
    }
    return new PlainLayer(layer.owner, layer.kind, new Fields(some));
  }

  @Override
  public boolean supersedes() {
    return stored.stream().anyMatch(field -> field.isBound() && !ScalarCodec.holdsOnlyValues(field.type()));
  }

  @Override
  public void write(Object object, RecordWriter out) {
    throw new UnsupportedOperationException("this layer only reads");
  }

  @Override
  public Consumer<RecordReader> watchHooks(Object shell, RecordReader record) {
    ConstructedState beforeHooks = new ConstructedState(shell, owner);
    return in -> restore(shell, in, beforeHooks);
  }

  private boolean isStored(InstanceField field) {
    for (InstanceField each : stored) {
      if (each.isBound() && each.declarer() == field.declarer() && each.name.equals(field.name)) {
        return true;
      }
    }
    return false;
  }

  /** Only passes over the layer: see {@link #restore}. */
  @Override
  public void fill(Object shell, RecordReader in) {
    for (InstanceField field : stored) {
      if (field.width != 0) {
        in.skip(field.width);
      } else if (!hasMarks || in.readCount() != 0) {
        in.skipReferences(1);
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

  /** Sets the fields that the hooks have not changed since the constructor ran. */
  void restore(Object shell, RecordReader in, ConstructedState beforeHooks) {
    List<RecordReader> cursors = new ArrayList<>();
    for (InstanceField field : stored) {
      boolean isThere = field.width != 0 || !hasMarks || in.readCount() != 0;
      cursors.add(isThere ? in.copy() : null);
      if (field.width != 0) {
        in.skip(field.width);
      } else if (isThere) {
        in.prepare();
      }
    }
    // Numbers and links may describe how an array or a linked structure is laid out. If the hooks
    // have laid one out anew, the stored ones no longer fit it.
    boolean isLaidOutAnew = false;
    Set<InstanceField> changed = new HashSet<>();
    for (int i = 0; i < stored.size(); i++) {
      InstanceField field = stored.get(i);
      if (field.isBound() && beforeHooks.hasChanged(field)) {
        changed.add(field);
        if (field.width == 0 && cursors.get(i) != null && !adoptIfAlike(field.get(shell), cursors.get(i))) {
          isLaidOutAnew |= Resemblance.isStructure(field.get(shell));
        }
      }
    }
    boolean areTransientsLaidOutAnew = false;
    for (InstanceField field : InstanceField.allOf(owner)) {
      areTransientsLaidOutAnew |= field.width == 0 && !isStored(field) && Resemblance.isStructure(field.get(shell))
          && beforeHooks.hasChanged(field);
    }
    for (int i = 0; i < stored.size(); i++) {
      InstanceField field = stored.get(i);
      boolean mayMisfit = isLaidOutAnew || areTransientsLaidOutAnew && field.isTransient();
      if (field.isBound() && cursors.get(i) != null && !changed.contains(field)) {
        keep(shell, field, cursors.get(i), mayMisfit);
      }
    }
  }

  /** What else refers to the stored object is pointed at the one that stands in the field now. */
  private static boolean adoptIfAlike(Object current, RecordReader at) {
    Object[] stored = new Object[1];
    boolean isAlike = at.copy().takeInto(stored, 0, false) && Resemblance.areAlike(current, stored[0]);
    if (isAlike && current != stored[0] && !ScalarCodec.isValue(current)) {
      at.copy().supersede(current);
    }
    return isAlike;
  }

  private static void keep(Object shell, InstanceField field, RecordReader at, boolean mayMisfit) {
    if (field.width != 0) {
      if (!mayMisfit || field.type() == float.class || field.type() == double.class) {
        field.setBits(shell, at.readBits(field.width));
      }
      return;
    }
    Object[] stored = new Object[1];
    at.copy().takeInto(stored, 0, false);
    if (mayMisfit && (Resemblance.isStructure(stored[0]) || Resemblance.isStructure(field.get(shell)))) {
      return;
    }
    // A hook may have built a view on what the constructor made. That object then has to stay.
    Object made = field.get(shell);
    if (made != null && stored[0] != null && made != stored[0] && ConstructedState.isHeldElsewhere(shell, made)) {
      if (adoptIfAlike(made, at)) {
        return;
      }
      if (Resemblance.refill(made, stored[0])) {
        at.supersede(made);
        return;
      }
    }
    at.link(shell, field);
  }
}
