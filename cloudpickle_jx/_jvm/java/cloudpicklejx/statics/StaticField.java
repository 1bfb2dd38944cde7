package cloudpicklejx.statics;

import static java.lang.invoke.MethodType.methodType;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** One static field, or a field of the constant in one, such as "RED.score". Reading it initializes no class. */
public final class StaticField {
  private static final MethodHandle BASE = Access.unsafe("staticFieldBase", methodType(Object.class, Field.class));
  private static final MethodHandle OFFSET = Access.unsafe("staticFieldOffset", methodType(long.class, Field.class));
  private static final MethodHandle UNINITIALIZED = Access.unsafe("shouldBeInitialized", methodType(boolean.class, Class.class));
  private static final MethodHandle INITIALIZE = Access.unsafe("ensureClassInitialized", methodType(void.class, Class.class));

  private static final List<Class<?>> COUNTED = List.of(short.class, int.class, long.class, Integer.class, Long.class);
  private static final ClassValue<List<StaticField>> DECLARED =
      new ClassValue<>() {
        @Override
        protected List<StaticField> computeValue(Class<?> owner) {
          List<StaticField> fields = new ArrayList<>();
          try {
            for (Field field : owner.getDeclaredFields()) {
              if (Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                Object base = (Object) BASE.invokeExact(field);
                fields.add(new StaticField(owner, field.getName(), field, base, (long) OFFSET.invokeExact(field)));
              }
            }
          } catch (LinkageError e) {
            // Reflection shows no field of a class that names an optional library which is absent.
          } catch (Throwable e) {
            throw Access.unchecked(e);
          }
          return List.copyOf(fields);
        }
      };

  public final Class<?> owner;
  public final String name;
  public final Class<?> type;
  public final boolean isFinal;
  /** Bytes of a primitive; 0 for a reference. */
  public final int width;
  final Field field;
  final int modifiers;
  private final Object base;
  private final long offset;

  private StaticField(Class<?> owner, String name, Field field, Object base, long offset) {
    this.owner = owner;
    this.name = name;
    this.field = field;
    this.base = base;
    this.offset = offset;
    type = field.getType();
    modifiers = field.getModifiers();
    isFinal = Modifier.isFinal(modifiers);
    width = InstanceField.widthOf(type.getName());
  }

  public static List<StaticField> declaredBy(Class<?> owner) {
    return DECLARED.get(owner);
  }

  /** The named field, or null. */
  public static StaticField find(Class<?> owner, String name) {
    for (StaticField field : declaredBy(owner)) {
      if (field.name.equals(name)) {
        return field;
      }
    }
    return null;
  }

  /** A field of the object that this one holds. */
  public StaticField part(InstanceField part) {
    boolean isInherited = part.declarer() != get().getClass() && part.declarer() != type;
    String partName = isInherited ? part.declarer().getSimpleName() + "." + part.name : part.name;
    return new StaticField(owner, name + "." + partName, part.field, get(), part.offset);
  }

  public static boolean isInitialized(Class<?> type) {
    try {
      return !(boolean) UNINITIALIZED.invokeExact(type);
    } catch (Throwable e) {
      throw Access.unchecked(e);
    }
  }

  /**
   * Initializes a class after its superclasses are complete. The JVM would begin with the subclass, and a superclass
   * whose constant is one of the subclass's, as Joda's DateTimeZone.UTC is, would then be left with null for good.
   */
  public static void initialize(Class<?> type) {
    if (type != null && !isInitialized(type)) {
      initialize(type.getSuperclass());
      try {
        INITIALIZE.invokeExact(type);
      } catch (Throwable e) {
        throw Access.unchecked(e);
      }
    }
  }

  /** The object, or a primitive's bits as a Long. */
  public Object get() {
    return width == 0 ? Access.getReference(base, offset) : (Object) Access.getBits(base, offset, width);
  }

  public void set(Object value) {
    if (width == 0) {
      Access.putReference(base, offset, type.cast(value));
    } else {
      Access.putBits(base, offset, width, (Long) value);
    }
  }

  /** Returns whether it was null. */
  public synchronized boolean setIfNull(Object value) {
    boolean isNull = get() == null;
    if (isNull) {
      set(value);
    }
    return isNull;
  }

  /** For a number, a boolean or an enum: text that is equal in two JVMs if their values are. Else null: it may be secret. */
  public String spelledValue() {
    boolean isNumber = width != 0 && type != char.class || type == Boolean.class || type == BigDecimal.class
        || type == BigInteger.class || Number.class.isAssignableFrom(type) && Values.isScalar(type);
    Object held = get();
    return !isNumber && !type.isEnum() ? null : held instanceof Enum ? ((Enum<?>) held).name() : String.valueOf(held);
  }

  /** The integer in the field or in its atomic, or null if it has none that can be counted up. */
  public Long count() {
    Object held = get();
    boolean isInteger = !isFinal && held != null && COUNTED.contains(type);
    return isInteger || held instanceof AtomicInteger || held instanceof AtomicLong ? (Long) ((Number) held).longValue() : null;
  }

  /** For a field that has a {@link #count}. */
  public synchronized void raiseCount(long least) {
    Object held = get();
    if (held instanceof AtomicLong) {
      ((AtomicLong) held).accumulateAndGet(least, Math::max);
    } else if (held instanceof AtomicInteger) {
      ((AtomicInteger) held).accumulateAndGet((int) least, Math::max);
    } else {
      long raised = Math.max(count(), least);
      set(type == Integer.class ? (Object) (int) raised : (Object) raised);
    }
  }

  @Override
  public String toString() {
    return owner.getName() + "." + name;
  }
}
