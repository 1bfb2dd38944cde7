package cloudpicklejx.objects;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import cloudpicklejx.containers.Containers;
import cloudpicklejx.jdk.Policy;
import java.io.Externalizable;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** Takes a class apart into layers, and decides what runs when one of its objects is made. */
public final class Anatomy {
  public final Class<?> type;
  /** From the top of the hierarchy down. */
  public final List<Layer> layers = new ArrayList<>();

  public MethodHandle writeReplace;
  public MethodHandle readResolve;
  /** Null where no constructor runs. */
  public Constructor<?> constructor;
  /** Whether application hooks read data of their own, and may restore inherited state with it. */
  public boolean hooksRestoreInherited;

  private Anatomy(Class<?> type) {
    this.type = type;
  }

  public static boolean isSerializable(Class<?> type) {
    return Serializable.class.isAssignableFrom(type);
  }

  public static boolean isRecord(Class<?> type) {
    return type.getSuperclass() != null && type.getSuperclass().getName().equals("java.lang.Record");
  }

  public static Anatomy of(Class<?> type) {
    Policy.checkKind(type);
    Anatomy anatomy = new Anatomy(type);
    Class<?> jdkBase = type;
    while (!Classes.isJdk(jdkBase)) {
      jdkBase = jdkBase.getSuperclass();
    }
    Layer container = Containers.layerFor(jdkBase);
    if (isSerializable(type) && (container == null || type != jdkBase)) {
      anatomy.writeReplace = Access.hook(type, "writeReplace");
      anatomy.readResolve = Access.hook(type, "readResolve");
    }
    anatomy.addLayers(jdkBase, container);
    anatomy.checkNativeState(jdkBase);
    anatomy.chooseConstructor();
    return anatomy;
  }

  public boolean comparesByValue() {
    try {
      return Comparable.class.isAssignableFrom(type) || type.getMethod("hashCode").getDeclaringClass() != Object.class;
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
  }

  private void addLayers(Class<?> jdkBase, Layer container) {
    boolean external = Externalizable.class.isAssignableFrom(type);
    if (Classes.isJdk(type) && !isSerializable(type) && container == null && !Policy.isPlainJdkClass(type)) {
      throw Policy.unknownJdkClass(type);
    }
    for (Class<?> owner = type; owner != Object.class; owner = owner.getSuperclass()) {
      if (external && owner != type && isSerializable(owner)) {
        continue;
      }
      if (owner == jdkBase && container != null) {
        layers.add(0, container);
        return;
      }
      if (isSerializable(owner)) {
        SerialLayer layer = new SerialLayer(owner);
        // The JDK adds and removes empty classes in its hierarchies from version to version.
        if (!layer.isEmpty() || !Classes.isJdk(owner)) {
          layers.add(0, layer);
        }
      } else if (Policy.isStateless(owner)) {
        continue;
      } else if (!Classes.isJdk(owner) || Policy.isPlainJdkClass(owner)) {
        layers.add(0, new PlainLayer(owner));
      } else if (isSerializable(jdkBase)) {
        // The JDK designed its subclass to start from this class's constructor.
        constructor = inheritedConstructor(owner);
        return;
      } else {
        throw Policy.unknownJdkClass(owner);
      }
    }
  }

  /** A class that says how it is serialized has taken care of its native state. */
  private void checkNativeState(Class<?> jdkBase) {
    boolean careful = writeReplace != null || readResolve != null;
    for (Class<?> owner = type; owner != jdkBase && !careful; owner = owner.getSuperclass()) {
      for (Layer layer : layers) {
        careful |= layer.owner == owner && layer.needsFinish();
      }
      // A plain superclass is still copied field by field, whatever its subclass does.
      if (!careful) {
        Policy.checkNoNativeState(owner);
      }
    }
    for (Layer layer : layers) {
      if (layer instanceof PlainLayer && !Classes.isJdk(layer.owner) && writeReplace == null) {
        Policy.checkNoNativeState(layer.owner);
      }
    }
  }

  private void chooseConstructor() {
    Class<?> plainBase = null;
    boolean customData = false;
    for (Layer layer : layers) {
      if (!Classes.isJdk(layer.owner)) {
        plainBase = layer instanceof PlainLayer ? layer.owner : plainBase;
        customData |= layer instanceof SerialLayer && ((SerialLayer) layer).tokens;
      }
    }
    if (Externalizable.class.isAssignableFrom(type)) {
      constructor = (Constructor<?>) Access.askFactory("newConstructorForExternalization", Class.class, type);
      if (constructor == null && writeReplace == null) {
        throw new Refusal("it is Externalizable but has no constructor without arguments");
      }
    } else if (customData && plainBase != null) {
      Class<?> nearest = type;
      while (isSerializable(nearest)) {
        nearest = nearest.getSuperclass();
      }
      constructor = inheritedConstructor(nearest);
    }
    hooksRestoreInherited = customData && plainBase != null && constructor != null;
  }

  private Constructor<?> inheritedConstructor(Class<?> owner) {
    try {
      Constructor<?> inherited = owner.getDeclaredConstructor();
      return Modifier.isPrivate(inherited.getModifiers()) ? null : Access.borrow(type, inherited);
    } catch (NoSuchMethodException e) {
      return null;
    }
  }
}
