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

/** One static field. Reading it does not initialize its class. */
public final class StaticField {
  private static final ClassValue<StaticField[]> DECLARED =
      new ClassValue<>() {
        @Override
        protected StaticField[] computeValue(Class<?> owner) {
          List<StaticField> fields = new ArrayList<>();
          try {
            for (Field field : owner.getDeclaredFields()) {
              if (Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                fields.add(new StaticField(field));
              }
            }
          } catch (LinkageError e) {
            // Reflection shows no field of a class that names an optional library which is absent.
          }
          return fields.toArray(new StaticField[0]);
        }
      };

  private static final MethodHandle BASE = unsafe("staticFieldBase", methodType(Object.class, Field.class));
  private static final MethodHandle OFFSET = unsafe("staticFieldOffset", methodType(long.class, Field.class));
  private static final MethodHandle UNINITIALIZED =
      unsafe("shouldBeInitialized", methodType(boolean.class, Class.class));
  private static final MethodHandle INITIALIZE = unsafe("ensureClassInitialized", methodType(void.class, Class.class));

  public final Field field;
  public final Class<?> owner;
  public final Class<?> type;
  public final String name;
  public final boolean isFinal;
  public final boolean isPublic;
  /** Bytes of a primitive; 0 for a reference. */
  public final int width;

  private final Object base;
  private final long offset;

  private StaticField(Field field) {
    this.field = field;
    owner = field.getDeclaringClass();
    type = field.getType();
    name = field.getName();
    isFinal = Modifier.isFinal(field.getModifiers());
    isPublic = Modifier.isPublic(field.getModifiers());
    width = InstanceField.widthOf(type.getName());
    try {
      base = (Object) BASE.invokeExact(field);
      offset = (long) OFFSET.invokeExact(field);
    } catch (Throwable e) {
      throw Access.unchecked(e);
    }
  }

  public static StaticField[] declaredBy(Class<?> owner) {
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
    if (type == null || isInitialized(type)) {
      return;
    }
    initialize(type.getSuperclass());
    try {
      INITIALIZE.invokeExact(type);
    } catch (Throwable e) {
      throw Access.unchecked(e);
    }
  }

  public Object get() {
    return Access.getReference(base, offset);
  }

  public void set(Object value) {
    Access.putReference(base, offset, type.cast(value));
  }

  /** Returns whether it was null. */
  public synchronized boolean setIfNull(Object value) {
    boolean isNull = get() == null;
    if (isNull) {
      set(value);
    }
    return isNull;
  }

  public long bits() {
    return Access.getBits(base, offset, width);
  }

  public void setBits(long bits) {
    Access.putBits(base, offset, width, bits);
  }

  /** Whether it holds a number, a boolean or an enum. Unlike text, those are no secrets. */
  public boolean isComparable() {
    return width != 0 && type != char.class || type.isEnum() || type == Boolean.class || type == BigDecimal.class
        || type == BigInteger.class || Number.class.isAssignableFrom(type) && Values.isScalar(type);
  }

  /** Text that is equal in two JVMs if their values are, for a field that {@link #isComparable}. */
  public String spelledValue() {
    Object held = width != 0 ? (Object) bits() : get();
    return held instanceof Enum ? ((Enum<?>) held).name() : String.valueOf(held);
  }

  /** The integer in the field or in its atomic, or null if it has none that can be counted up. */
  public Long count() {
    if (width != 0) {
      return !isFinal && (type == int.class || type == long.class || type == short.class) ? (Long) bits() : null;
    }
    Object held = get();
    return held instanceof AtomicInteger || held instanceof AtomicLong ? (Long) ((Number) held).longValue() : null;
  }

  /** For a field that has a {@link #count}. */
  public synchronized void raiseCount(long least) {
    if (width != 0 && bits() < least) {
      setBits(least);
    } else if (width == 0 && get() instanceof AtomicLong) {
      ((AtomicLong) get()).accumulateAndGet(least, Math::max);
    } else if (width == 0) {
      ((AtomicInteger) get()).accumulateAndGet((int) least, Math::max);
    }
  }

  @Override
  public String toString() {
    return owner.getName() + "." + name;
  }

  private static MethodHandle unsafe(String name, MethodType type) {
    try {
      Class<?> unsafe = Class.forName("jdk.internal.misc.Unsafe");
      return Access.lookup().findVirtual(unsafe, name, type)
          .bindTo(Access.callStatic(unsafe.getName(), "getUnsafe", unsafe));
    } catch (ReflectiveOperationException e) {
      throw Access.unchecked(e);
    }
  }
}
