package cloudpicklejx.copy;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.LeftOut;
import cloudpicklejx.io.Memory;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** How the objects of one class are copied. A "slot" is a position among its reference fields, or an array's index. */
final class Plan {
  enum Kind {
    /** The copy is the original itself. */
    SHARED,
    FIELDS,
    REFERENCE_ARRAY,
    PRIMITIVE_ARRAY,
    /** Python makes the copy: it is a callback, or has a reducer. */
    PYTHON,
    /** Fields cannot do, so it is written and read as in a stream. */
    REMADE,
    REFUSED
  }

  private static final int MOST_EXPECTED = 1 << 18;

  /** For a single object that is treated unlike the rest of its class. */
  static final Plan SHARED = new Plan(Kind.SHARED);
  static final Plan PYTHON = new Plan(Kind.PYTHON);
  static final Plan REMADE = new Plan(Kind.REMADE);

  final Class<?> type;
  final Kind kind;
  /** Counts the plans of one {@link Plans}, from 0. */
  final int number;
  final InstanceField[] references;
  final long[] offsets;
  final Oddities oddities;
  final HashRole hashRole;
  /** Null unless copy_without covers the class. */
  final LeftOut leftOut;
  /** Null unless the class is refused. */
  final String reason;
  /** Whether each twin gets its original's bucket, and not only those that are keys already. */
  final boolean takesHash;
  /** Whether it is read while its monitor is held. */
  final boolean isGuarded;
  final boolean mayBeTorn;
  /** Whether a deep copy has more to do for each object than to copy its fields. */
  final boolean needsAttention;
  /** How many objects the last copy that began with this class had. The next is likely to have as many. */
  int expectedSize;

  /** The offsets of the 4-byte words that hold the primitive fields, which move faster than one field at a time. */
  private final long[] words;
  /** In their place, where a field that is left out could share a word with another. */
  private final InstanceField[] primitives;

  private Plan(Kind kind) {
    this(void.class, kind, -1, List.of(), null, null, null);
  }

  Plan(
      Class<?> type, Kind kind, int number, List<InstanceField> fields, LeftOut leftOut, Oddities oddities,
      String reason) {
    this.type = type;
    this.kind = kind;
    this.number = number;
    this.leftOut = leftOut;
    this.oddities = oddities;
    this.reason = reason;
    hashRole = kind == Kind.FIELDS || kind == Kind.REFERENCE_ARRAY ? HashRole.of(type) : HashRole.NONE;
    takesHash = type == Object.class || kind == Kind.FIELDS && !Jdk.owns(type);
    isGuarded = kind == Kind.FIELDS && Threads.isGuardedByMonitor(type);
    mayBeTorn = kind == Kind.FIELDS && Threads.mayBeTorn(type);
    needsAttention =
        hashRole != HashRole.NONE || leftOut != null || oddities != null && oddities.hasHandleFields()
            || mayBeTorn;
    List<InstanceField> referenceFields = new ArrayList<>();
    List<InstanceField> primitiveFields = new ArrayList<>();
    for (InstanceField field : fields) {
      if (leftOut == null || !leftOut.covers(field)) {
        (field.width == 0 ? referenceFields : primitiveFields).add(field);
      }
    }
    references = referenceFields.toArray(new InstanceField[0]);
    offsets = new long[references.length];
    for (int slot = 0; slot < offsets.length; slot++) {
      offsets[slot] = references[slot].offset;
    }
    words = leftOut == null ? wordsOf(primitiveFields) : null;
    primitives = primitiveFields.toArray(new InstanceField[0]);
  }

  private static long[] wordsOf(List<InstanceField> fields) {
    BitSet used = new BitSet();
    for (InstanceField field : fields) {
      used.set((int) field.offset / Integer.BYTES, (int) (field.offset + field.width - 1) / Integer.BYTES + 1);
    }
    long[] words = new long[used.cardinality()];
    for (int i = 0, word = used.nextSetBit(0); word >= 0; word = used.nextSetBit(word + 1)) {
      words[i++] = (long) word * Integer.BYTES;
    }
    return words;
  }

  /** One large copy must not make the next small one dear, so the figure follows a rise only by steps. */
  void expect(int size) {
    expectedSize = Math.min(size, Math.min(MOST_EXPECTED, 16 * (expectedSize + 1)));
  }

  boolean isCopiedHere() {
    return kind == Kind.FIELDS || kind == Kind.REFERENCE_ARRAY || kind == Kind.PRIMITIVE_ARRAY;
  }

  /** A new object with the original's primitives, and no references yet. */
  Object shellOf(Object original) {
    if (kind == Kind.FIELDS) {
      Object shell = Access.allocate(type);
      copyPrimitives(original, shell);
      return shell;
    }
    return kind == Kind.PRIMITIVE_ARRAY ? Memory.duplicate(original)
                                        : Array.newInstance(type.getComponentType(), ((Object[]) original).length);
  }

  Object shallowCopyOf(Object original) {
    Object copy = kind == Kind.FIELDS ? Access.allocate(type) : shellOf(original);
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
    if (words == null) {
      for (InstanceField field : primitives) {
        field.copy(from, to);
      }
      return;
    }
    for (long offset : words) {
      Access.putBits(to, offset, Integer.BYTES, Access.getBits(from, offset, Integer.BYTES));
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
