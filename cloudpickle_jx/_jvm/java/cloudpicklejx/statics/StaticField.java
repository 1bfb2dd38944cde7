package cloudpicklejx.statics;

import static java.lang.invoke.MethodType.methodType;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** One static field. Reading it does not initialize its class. */
final class StaticField {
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

  final Field field;
  final Class<?> owner;
  final Class<?> type;
  final String name;
  final boolean isFinal;
  /** Bytes of a primitive; 0 for a reference. */
  final int width;

  private final Object base;
  private final long offset;

  private StaticField(Field field) {
    this.field = field;
    owner = field.getDeclaringClass();
    type = field.getType();
    name = field.getName();
    isFinal = Modifier.isFinal(field.getModifiers());
    width = InstanceField.widthOf(type.getName());
    try {
      base = (Object) BASE.invokeExact(field);
      offset = (long) OFFSET.invokeExact(field);
    } catch (Throwable e) {
      throw Access.unchecked(e);
    }
  }

  static StaticField[] declaredBy(Class<?> owner) {
    return DECLARED.get(owner);
  }

  /** The named field, or null. */
  static StaticField find(Class<?> owner, String name) {
    for (StaticField field : declaredBy(owner)) {
      if (field.name.equals(name)) {
        return field;
      }
    }
    return null;
  }

  static boolean isInitialized(Class<?> type) {
    try {
      return !(boolean) UNINITIALIZED.invokeExact(type);
    } catch (Throwable e) {
      throw Access.unchecked(e);
    }
  }

  static void initialize(Class<?> type) {
    try {
      INITIALIZE.invokeExact(type);
    } catch (Throwable e) {
      throw Access.unchecked(e);
    }
  }

  Object get() {
    return Access.getReference(base, offset);
  }

  void set(Object value) {
    Access.putReference(base, offset, type.cast(value));
  }

  long bits() {
    return Access.getBits(base, offset, width);
  }

  void setBits(long bits) {
    Access.putBits(base, offset, width, bits);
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
