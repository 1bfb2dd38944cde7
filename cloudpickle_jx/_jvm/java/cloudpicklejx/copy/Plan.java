package cloudpicklejx.copy;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.LeftOut;
import cloudpicklejx.io.Memory;
import cloudpicklejx.objects.Anatomy;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** How the objects of one class are copied. A "slot" is a position among its reference fields, or an array's index. */
final class Plan {
  enum Kind {
    /** The copy is the original itself. */
    SHARED,
    FIELDS,
    REFERENCE_ARRAY,
    PRIMITIVE_ARRAY,
    /** Python has yet to make the copy: it is a callback, or has a reducer. */
    PYTHON,
    /** Python has made the copy, or deepcopy's memo has named it. */
    GIVEN,
    /** Fields cannot do, so it is written and read as in a stream. */
    REMADE,
    REFUSED
  }

  /** For a single object that is treated unlike the rest of its class. */
  static final Plan SHARED = new Plan(void.class, Kind.SHARED, null, null);
  static final Plan PYTHON = new Plan(void.class, Kind.PYTHON, null, null);
  static final Plan GIVEN = new Plan(void.class, Kind.GIVEN, null, null);
  static final Plan REMADE = new Plan(void.class, Kind.REMADE, null, null);

  final Class<?> type;
  final Kind kind;
  final Oddities oddities;
  /** Null unless the class is refused. */
  final String reason;
  /** Null unless copy_without covers the class. */
  final LeftOut leftOut;
  final InstanceField[] references;
  final long[] offsets;
  /** By slot: the plan for what it held last, which is quicker to check than to look up. An array has one for all. */
  final Plan[] lastHeld;
  final boolean hashesByIdentity;
  /** Whether it is an application's class whose state may depend on the hashes of other objects. */
  final boolean keepsHashes;
  /** Null unless it is one. */
  final JdkTable jdkTable;
  /** Whether it is read while its monitor is held. */
  final boolean isGuarded;
  final boolean mayBeTorn;
  /** Whether a deep copy has more to do for each object than to copy its fields. */
  final boolean needsAttention;
  /** How many objects the last copy that began with this class had. The next is likely to have as many. */
  int expectedSize;

  private final InstanceField[] primitives;

  Plan(Class<?> type, Kind kind, Oddities oddities, String reason) {
    this.type = type;
    this.kind = kind;
    this.oddities = oddities;
    this.reason = reason;
    boolean byFields = kind == Kind.FIELDS;
    leftOut = byFields || kind == Kind.REMADE ? LeftOut.of(type) : null;
    hashesByIdentity = type.isArray() || byFields && Anatomy.hasherOf(type) == Object.class;
    keepsHashes = byFields && CodeFacts.mayKeepHashes(type);
    jdkTable = byFields ? JdkTable.of(type) : null;
    isGuarded = byFields && Threads.isGuardedByMonitor(type);
    mayBeTorn = byFields && Threads.mayBeTorn(type);
    needsAttention =
        keepsHashes || jdkTable != null || leftOut != null || mayBeTorn || byFields && !oddities.handles.isEmpty();
    List<InstanceField> fields = new ArrayList<>(byFields ? JdkClasses.fieldsOf(type) : List.of());
    fields.removeIf(field -> leftOut != null && leftOut.covers(field));
    references = fields.stream().filter(field -> field.width == 0).toArray(InstanceField[]::new);
    primitives = fields.stream().filter(field -> field.width != 0).toArray(InstanceField[]::new);
    offsets = fields.stream().filter(field -> field.width == 0).mapToLong(field -> field.offset).toArray();
    lastHeld = new Plan[type.isArray() ? 1 : offsets.length];
    Arrays.fill(lastHeld, this);
  }

  boolean isCopiedHere() {
    return kind == Kind.FIELDS || kind == Kind.REFERENCE_ARRAY || kind == Kind.PRIMITIVE_ARRAY;
  }

  boolean isFromPython() {
    return kind == Kind.PYTHON || kind == Kind.GIVEN;
  }

  /** A new object with the original's primitives, and no references yet. */
  Object shellOf(Object original) {
    if (kind == Kind.FIELDS) {
      Object shell = Access.allocate(type);
      copyPrimitives(original, shell);
      return shell;
    }
    if (type == Object[].class) {
      return new Object[((Object[]) original).length];
    }
    return kind == Kind.PRIMITIVE_ARRAY ? Memory.duplicate(original)
                                        : Array.newInstance(type.getComponentType(), ((Object[]) original).length);
  }

  Object shallowCopyOf(Object original) {
    Object copy = shellOf(original);
    if (kind != Kind.PRIMITIVE_ARRAY) {
      overwrite(copy, original);
    }
    return copy;
  }

  /** Gives {@code target} all that {@code source} holds. */
  void overwrite(Object target, Object source) {
    if (kind != Kind.FIELDS) {
      System.arraycopy(source, 0, target, 0, Array.getLength(source));
      return;
    }
    copyPrimitives(source, target);
    for (long offset : offsets) {
      Object held = Access.getReference(source, offset);
      // Storing a reference costs the collector much more than this comparison does.
      if (Access.getReference(target, offset) != held) {
        Access.putReference(target, offset, held);
      }
    }
  }

  void copyPrimitives(Object from, Object to) {
    for (InstanceField field : primitives) {
      Access.copyBits(from, to, field.offset, field.width);
    }
  }

  int slotCount(Object object) {
    return kind == Kind.REFERENCE_ARRAY ? ((Object[]) object).length : references.length;
  }

  Object get(Object object, int slot) {
    return kind == Kind.REFERENCE_ARRAY ? ((Object[]) object)[slot] : references[slot].get(object);
  }

  /** Checks the value's type, since it may be whatever a reducer or a hook has made. */
  void set(Object object, int slot, Object value) {
    if (kind == Kind.REFERENCE_ARRAY) {
      ((Object[]) object)[slot] = value;
    } else {
      references[slot].set(object, value);
    }
  }

  Class<?> typeOf(int slot) {
    return kind == Kind.REFERENCE_ARRAY ? type.getComponentType() : references[slot].type();
  }
}
