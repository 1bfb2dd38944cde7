package cloudpicklejx.version2;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Fields;
import cloudpicklejx.codec.Held;
import cloudpicklejx.codec.Layer;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.ScalarCodec;
import cloudpicklejx.objects.Anatomy;
import cloudpicklejx.objects.StateWatch;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The part of an object that its plain superclasses declare, where hooks may rebuild some of it.
 *
 * <p>The hooks start from the superclass's constructor, as under the JDK, and the fields that they change stay so.
 * Each other field is then set to its stored value.
 */
final class FieldByFieldLayer extends Layer {
  /** How many objects behind one field are searched for a view of another. They may lead to the whole graph. */
  private static final int SEARCHED = 256;

  private final List<InstanceField> stored;
  /** Whether a count before each reference says if it is there. */
  private final boolean hasMarks;
  /** If not, the fields are set before those hooks run. */
  private final boolean waitsForOwnHooks;
  /** The fields that the hooks of other objects may change. They wait for the last hook and the last validation. */
  private final Set<InstanceField> lent;

  FieldByFieldLayer(Anatomy described, boolean waitsForOwnHooks, Set<InstanceField> lent) {
    super(described.firstPlainSuperclass(), Kind.FIELD_BY_FIELD);
    this.waitsForOwnHooks = waitsForOwnHooks;
    this.lent = lent;
    stored = described.superclassFields();
    hasMarks = described.hasSuperclassesLast();
  }

  @Override
  public boolean supersedes() {
    return stored.stream().anyMatch(field -> field.isBound() && !ScalarCodec.holdsOnlyValues(field.type()));
  }

  @Override
  public boolean needsFinish() {
    return true;
  }

  @Override
  public void fill(Object shell, RecordReader in) {
    cursors(in, field -> false);
  }

  @Override
  public void finish(Object shell, RecordReader in) {
    cursors(in, field -> !waitsForOwnHooks && !lent.contains(field))
        .forEach((field, at) -> new Fields(List.of(field)).fill(shell, at));
  }

  /** Passes over the layer. Finishes what the wanted fields refer to, and returns where each of those is stored. */
  private Map<InstanceField, RecordReader> cursors(RecordReader in, Predicate<InstanceField> isWanted) {
    Map<InstanceField, RecordReader> cursors = new LinkedHashMap<>();
    for (InstanceField field : stored) {
      if (field.width != 0 || !hasMarks || in.readCount() != 0) {
        if (field.isBound() && isWanted.test(field)) {
          cursors.put(field, in.copy());
          new Fields(List.of(field)).prepare(in.copy());
        }
        in.skip(field.width);
        in.skipReferences(field.width == 0 ? 1 : 0);
      }
    }
    return cursors;
  }

  @Override
  public Consumer<RecordReader> watchHooks(Object shell, RecordReader record) {
    Map<Field, StateWatch> watches = new HashMap<>();
    for (InstanceField field : InstanceField.allOf(owner)) {
      watches.put(field.field, new StateWatch(shell, List.of(field), record));
    }
    Predicate<InstanceField> isChanged = field -> watches.containsKey(field.field) && watches.get(field.field).seesChange();
    return in -> {
      if (waitsForOwnHooks) {
        restore(shell, cursors(in.copy(), field -> !lent.contains(field)), isChanged);
      }
      if (!lent.isEmpty()) {
        in.afterValidations(() -> restore(shell, cursors(in, lent::contains), isChanged));
      }
    };
  }

  private void restore(Object shell, Map<InstanceField, RecordReader> cursors, Predicate<InstanceField> isChanged) {
    // Numbers and links may describe how an array or a linked structure is laid out. If the hooks
    // have laid one out anew, the stored ones do not fit it.
    boolean isLaidOutAnew = false;
    for (InstanceField field : List.copyOf(cursors.keySet())) {
      RecordReader at = isChanged.test(field) ? cursors.remove(field) : null;
      isLaidOutAnew |= at != null && field.width == 0 && !adoptIfAlike(field.get(shell), at) && isStructure(field.get(shell));
    }
    boolean areTransientsLaidOutAnew = false;
    for (InstanceField field : InstanceField.allOf(owner)) {
      areTransientsLaidOutAnew |= field.width == 0 && stored.stream().noneMatch(each -> field.field.equals(each.field))
          && isStructure(field.get(shell)) && isChanged.test(field);
    }
    for (InstanceField field : cursors.keySet()) {
      keep(shell, field, cursors.get(field), isLaidOutAnew || areTransientsLaidOutAnew && field.isTransient());
    }
  }

  /** An array or an application's object. Unlike a JDK collection, it may need fields beside it to make sense. */
  private static boolean isStructure(Object object) {
    return !ScalarCodec.isValue(object) && (object.getClass().isArray() || !Jdk.owns(object.getClass()));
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
    Object made = field.get(shell);
    if (mayMisfit && (isStructure(stored[0]) || isStructure(made))) {
      return;
    }
    // A hook may have built a view on what the constructor made. That object then has to stay.
    boolean mustStay = stored[0] != null && made != stored[0] && !ScalarCodec.isValue(made) && isHeldElsewhere(shell, made);
    if (mustStay && adoptIfAlike(made, at)) {
      return;
    }
    if (mustStay && Resemblance.refill(made, stored[0])) {
      at.supersede(made);
    } else {
      at.link(shell, field);
    }
  }

  /** Whether something that the object holds leads to {@code held}, other than the superclasses' fields that are it. */
  private static boolean isHeldElsewhere(Object object, Object held) {
    for (InstanceField field : InstanceField.allOf(object.getClass())) {
      Object other = field.width == 0 ? field.get(object) : null;
      if (other == held ? Anatomy.isSerializable(field.declarer()) : Held.near(other, object, SEARCHED).contains(held)) {
        return true;
      }
    }
    return false;
  }
}
