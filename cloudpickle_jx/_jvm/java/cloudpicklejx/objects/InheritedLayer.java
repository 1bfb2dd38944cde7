package cloudpicklejx.objects;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.io.Output;
import cloudpicklejx.read.RecordReader;
import cloudpicklejx.write.RecordWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The plain superclasses of a Serializable class whose hooks may rebuild them.
 *
 * <p>The hooks start from the superclass's constructor, as under the JDK, and what they change is theirs.
 * What they leave alone, and the JDK would lose, is then set to the stored state. The layer is written
 * after the others, so that the hooks meet their objects first.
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

  /** @param dropsTransients whether hooks exist that are meant to rebuild what is transient */
  static InheritedLayer of(Class<?> lowest, List<Class<?>> owners, boolean dropsTransients) {
    List<PlainLayer> parts = new ArrayList<>();
    for (Class<?> owner : owners) {
      List<InstanceField> fields = new ArrayList<>();
      for (InstanceField field : InstanceField.declaredBy(owner)) {
        if (!dropsTransients || !field.isTransient() || Resemblance.holdsValues(field.type())) {
          fields.add(field);
        }
      }
      parts.add(new PlainLayer(owner, Kind.PLAIN, new Fields(fields)));
    }
    return new InheritedLayer(lowest, parts, true);
  }

  /** See {@link PlainLayer#only}. */
  InheritedLayer only(Predicate<InstanceField> isKept) {
    List<PlainLayer> some = new ArrayList<>();
    parts.forEach(part -> some.add(part.only(isKept)));
    return new InheritedLayer(owner, some, hasMarks);
  }

  boolean hasObjects() {
    for (InstanceField field : stored) {
      if (field.isBound() && !Resemblance.holdsValues(field.type())) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void describe(Output out) {
    out.writeCount(parts.size());
    for (PlainLayer part : parts) {
      ObjectCodec.describeLayer(part, out);
    }
  }

  @Override
  public void write(Object object, RecordWriter out) {
    for (InstanceField field : stored) {
      if (field.width != 0) {
        out.data.writeBits(field.bits(object), field.width);
        continue;
      }
      Object value = field.get(object);
      // The constructor has to make again what cannot be copied.
      boolean isKept = value == null || !out.writer.treatments.refuses(value) && !showsDroppedState(object, value, 2);
      out.data.writeCount(isKept ? 1 : 0);
      if (isKept) {
        out.writeReference(value);
      }
    }
  }

  /** Whether a value is a view of something that the object holds in a field that is not stored. */
  private boolean showsDroppedState(Object object, Object value, int wrappers) {
    if (!(value instanceof Collection || value instanceof Map) || value == object) {
      return false;
    }
    for (InstanceField inner : InstanceField.allOf(value.getClass())) {
      Object shown = inner.width == 0 ? inner.get(value) : null;
      if (shown != null && shown != value && !Resemblance.isValue(shown)
          && (isDropped(object, shown) || wrappers > 0 && showsDroppedState(object, shown, wrappers - 1))) {
        return true;
      }
    }
    return false;
  }

  private boolean isDropped(Object object, Object held) {
    boolean isDropped = false;
    for (InstanceField field : InstanceField.allOf(object.getClass())) {
      if (field.width == 0 && field.get(object) == held && held != object) {
        if (!field.isTransient() || isStored(field)) {
          return false;
        }
        isDropped = true;
      }
    }
    return isDropped;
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

  /** Sets the fields that the hooks have not changed since the snapshot was taken. */
  void restore(Object shell, RecordReader in, Snapshot beforeHooks) {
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
    if (isAlike && current != stored[0] && !Resemblance.isValue(current)) {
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
    if (made != null && stored[0] != null && made != stored[0] && Snapshot.isHeldElsewhere(shell, made)) {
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
