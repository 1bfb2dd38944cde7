package cloudpicklejx.access;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;

/**
 * The one place that reaches past Java's access checks.
 *
 * <p>Reflection needs --add-opens for JDK classes and cannot set a record's fields, and
 * sun.misc.Unsafe prints a warning from JDK 24 on. The JDK's internal Unsafe does neither. It is
 * reached through ReflectionFactory, which the JDK exports for serialization libraries. No module
 * is opened, so the application's own access stays as it was.
 */
public final class Access {
  private static final Object FACTORY;
  private static final Class<?> FACTORY_CLASS;
  private static final Lookup TRUSTED;
  private static final Object UNSAFE;

  static {
    try {
      FACTORY_CLASS = Class.forName("sun.reflect.ReflectionFactory");
      FACTORY = FACTORY_CLASS.getMethod("getReflectionFactory").invoke(null);
      TRUSTED = trustedLookup();
      Class<?> unsafe = Class.forName("jdk.internal.misc.Unsafe");
      UNSAFE = TRUSTED.findStatic(unsafe, "getUnsafe", methodType(unsafe)).invoke();
    } catch (Throwable e) {
      throw new IllegalStateException("this JVM gives cloudpickle_jx no access to fields", e);
    }
  }

  private static final String REFERENCE = Runtime.version().feature() < 12 ? "Object" : "Reference";
  private static final MethodHandle GET_REFERENCE = getter(REFERENCE, Object.class);
  private static final MethodHandle PUT_REFERENCE = setter(REFERENCE, Object.class);
  private static final MethodHandle GET_8 = getter("Byte", byte.class);
  private static final MethodHandle PUT_8 = setter("Byte", byte.class);
  private static final MethodHandle GET_16 = getter("Short", short.class);
  private static final MethodHandle PUT_16 = setter("Short", short.class);
  private static final MethodHandle GET_32 = getter("Int", int.class);
  private static final MethodHandle PUT_32 = setter("Int", int.class);
  private static final MethodHandle GET_64 = getter("Long", long.class);
  private static final MethodHandle PUT_64 = setter("Long", long.class);
  private static final MethodHandle COMPARE_AND_SET =
      unsafe("compareAndSetLong", methodType(boolean.class, Object.class, long.class, long.class, long.class));
  private static final MethodHandle ALLOCATE =
      unsafe("allocateInstance", methodType(Object.class, Class.class));
  private static final MethodHandle COPY =
      unsafe("copyMemory", methodType(void.class, Object.class, long.class, Object.class, long.class, long.class));
  private static final MethodHandle OFFSET =
      unsafe("objectFieldOffset", methodType(long.class, Field.class));

  private Access() {}

  /** A lookup to which every member of every class is accessible. */
  public static Lookup lookup() {
    return TRUSTED;
  }

  /** The method as {@code owner} declares it, whatever its access and whoever overrides it. */
  public static MethodHandle declaredMethod(Class<?> owner, String name, Class<?>... parameters) {
    try {
      return TRUSTED.unreflectSpecial(owner.getDeclaredMethod(name, parameters), owner);
    } catch (ReflectiveOperationException e) {
      throw unchecked(e);
    }
  }

  /** Calls the one public constructor of a helper class that nothing may import, as it only reads an earlier format. */
  public static Object construct(String className, Object... arguments) {
    try {
      return Class.forName(className).getConstructors()[0].newInstance(arguments);
    } catch (ReflectiveOperationException e) {
      throw unchecked(e);
    }
  }

  public static Object allocate(Class<?> type) {
    try {
      return (Object) ALLOCATE.invokeExact(type);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static long offset(Field field) {
    try {
      return (long) OFFSET.invokeExact(field);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static Object getReference(Object owner, long offset) {
    try {
      return (Object) GET_REFERENCE.invokeExact(owner, offset);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** Checks nothing: the caller has made sure that the value fits the field. */
  public static void putReference(Object owner, long offset, Object value) {
    try {
      PUT_REFERENCE.invokeExact(owner, offset, value);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** The raw bits of a primitive field that is {@code width} bytes wide. */
  public static long getBits(Object owner, long offset, int width) {
    try {
      switch (width) {
        case 1: return (byte) GET_8.invokeExact(owner, offset);
        case 2: return (short) GET_16.invokeExact(owner, offset);
        case 4: return (int) GET_32.invokeExact(owner, offset);
        default: return (long) GET_64.invokeExact(owner, offset);
      }
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static void putBits(Object owner, long offset, int width, long bits) {
    try {
      switch (width) {
        case 1: PUT_8.invokeExact(owner, offset, (byte) bits); break;
        case 2: PUT_16.invokeExact(owner, offset, (short) bits); break;
        case 4: PUT_32.invokeExact(owner, offset, (int) bits); break;
        default: PUT_64.invokeExact(owner, offset, bits);
      }
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static void copyBits(Object from, Object to, long offset, int width) {
    putBits(to, offset, width, getBits(from, offset, width));
  }

  static boolean compareAndSet(Object owner, long offset, long expected, long bits) {
    try {
      return (boolean) COMPARE_AND_SET.invokeExact(owner, offset, expected, bits);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** Each side is an array and an offset into it, or null and an address. Checks nothing. */
  public static void copyMemory(Object from, long fromOffset, Object to, long toOffset, long size) {
    try {
      COPY.invokeExact(from, fromOffset, to, toOffset, size);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** The offset of an array's first element. */
  public static long firstElementOffset(Class<?> arrayType) {
    try {
      // Its result is an int in some JDKs and a long in others.
      MethodHandle getter = TRUSTED.unreflect(UNSAFE.getClass().getMethod("arrayBaseOffset", Class.class));
      return ((Number) getter.invoke(UNSAFE, arrayType)).longValue();
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static Object callStatic(String owner, String name, Class<?> result) {
    try {
      return TRUSTED.findStatic(Class.forName(owner), name, methodType(result)).invoke();
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** One of the four private methods of the serialization contract, or null. */
  public static MethodHandle hook(Class<?> type, String name) {
    return (MethodHandle) askFactory(name + "ForSerialization", Class.class, type);
  }

  /** A constructor that makes a {@code type} but runs only {@code inherited}. */
  public static Constructor<?> borrow(Class<?> type, Constructor<?> inherited) {
    try {
      return (Constructor<?>)
          FACTORY_CLASS
              .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
              .invoke(FACTORY, type, inherited);
    } catch (ReflectiveOperationException e) {
      throw unchecked(e);
    }
  }

  public static Object askFactory(String method, Class<?> parameter, Object argument) {
    try {
      return FACTORY_CLASS.getMethod(method, parameter).invoke(FACTORY, argument);
    } catch (ReflectiveOperationException e) {
      throw unchecked(e);
    }
  }

  public static RuntimeException unchecked(Throwable error) {
    if (error instanceof Error) {
      throw (Error) error;
    }
    return error instanceof RuntimeException
        ? (RuntimeException) error
        : new IllegalStateException(error.toString(), error);
  }

  private static Lookup trustedLookup() throws ReflectiveOperationException {
    int allModes = -1;
    if (Runtime.version().feature() < 14) {
      Constructor<?> hidden = Lookup.class.getDeclaredConstructor(Class.class, int.class);
      return (Lookup) borrow(Lookup.class, hidden).newInstance(Object.class, allModes);
    }
    Constructor<?> hidden = Lookup.class.getDeclaredConstructor(Class.class, Class.class, int.class);
    return (Lookup) borrow(Lookup.class, hidden).newInstance(Object.class, null, allModes);
  }

  private static MethodHandle getter(String kind, Class<?> type) {
    return unsafe("get" + kind, methodType(type, Object.class, long.class));
  }

  private static MethodHandle setter(String kind, Class<?> type) {
    return unsafe("put" + kind, methodType(void.class, Object.class, long.class, type));
  }

  /** A method of the JDK's internal Unsafe, bound to its instance. */
  public static MethodHandle unsafe(String name, MethodType type) {
    try {
      return TRUSTED.findVirtual(UNSAFE.getClass(), name, type).bindTo(UNSAFE);
    } catch (ReflectiveOperationException e) {
      throw unchecked(e);
    }
  }
}
