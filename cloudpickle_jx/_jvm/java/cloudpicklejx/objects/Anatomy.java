package cloudpicklejx.objects;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import cloudpicklejx.containers.Containers;
import cloudpicklejx.jdk.Policy;
import cloudpicklejx.objects.Layer.Kind;
import java.io.Externalizable;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** Takes a class apart into layers, and decides what runs when one of its objects is made. */
public final class Anatomy {
  final Class<?> type;
  /** In the order of a record: from the top of the hierarchy down, and then the inherited layer if there is one. */
  final List<Layer> layers = new ArrayList<>();
  MethodHandle writeReplace;
  MethodHandle readResolve;
  /** Null where no constructor runs. */
  Constructor<?> constructor;

  Anatomy(Class<?> type) {
    this.type = type;
  }

  public static boolean isSerializable(Class<?> type) {
    return Serializable.class.isAssignableFrom(type);
  }

  public static boolean isRecord(Class<?> type) {
    return type.getSuperclass() != null && type.getSuperclass().getName().equals("java.lang.Record");
  }

  public static Anatomy of(Class<?> type) {
    Anatomy anatomy = of(type, false);
    if (anatomy.hooksMayRebuildSuperclass()) {
      anatomy.startFromConstructor();
    }
    return anatomy;
  }

  /** @param ignoresContracts whether the application's Serializable classes count as plain ones */
  static Anatomy of(Class<?> type, boolean ignoresContracts) {
    Policy.checkKind(type);
    Anatomy anatomy = new Anatomy(type);
    anatomy.addLayers(ignoresContracts);
    anatomy.findReplacingHooks();
    anatomy.checkNativeState();
    if (anatomy.isExternal()) {
      anatomy.constructor = externalConstructor(type);
      if (anatomy.constructor == null && anatomy.writeReplace == null) {
        throw new Refusal("it is Externalizable but has no constructor without arguments");
      }
    }
    return anatomy;
  }

  private void addLayers(boolean ignoresContracts) {
    Class<?> jdkBase = jdkBase();
    Layer container = Containers.layerFor(jdkBase);
    if (type == jdkBase && !isSerializable(type) && container == null && !Policy.isPlainJdkClass(type)) {
      throw Policy.unknownJdkClass(type);
    }
    for (Class<?> owner = type; owner != Object.class; owner = owner.getSuperclass()) {
      if (isExternal() && isSerializable(owner)) {
        // writeExternal answers for its Serializable superclasses too.
        continue;
      }
      if (owner == jdkBase && container != null) {
        layers.add(0, container);
        return;
      }
      boolean isIgnored =
          ignoresContracts && !Classes.isJdk(owner)
              || Policy.ignoresContract(owner)
              || owner != type && Externalizable.class.isAssignableFrom(owner);
      if (ListenerStore.covers(owner) && isSerializable(type)
          && (isSerializable(owner) || owner == firstPlainSuperclass())) {
        layers.add(0, new ListenersLayer(owner));
      } else if (isSerializable(owner) && isIgnored) {
        layers.add(0, new PlainLayer(owner, Kind.CONTRACT_IGNORED));
      } else if (isSerializable(owner)) {
        SerialLayer layer = new SerialLayer(owner);
        // The JDK adds and removes empty classes in its hierarchies from version to version.
        if (!layer.isEmpty() || !Classes.isJdk(owner)) {
          layers.add(0, layer);
        }
      } else if (Policy.isStateless(owner)) {
        continue;
      } else if (!Classes.isJdk(owner) || Policy.isPlainJdkClass(owner)) {
        layers.add(0, new PlainLayer(owner, Kind.PLAIN));
      } else if (isSerializable(type)
          && (isSerializable(jdkBase) || isExternal() || inheritedConstructor() != null && hasReadHooks())) {
        // The class was designed to start from this one's constructor.
        constructor = inheritedConstructor();
        return;
      } else {
        throw Policy.unknownJdkClass(owner);
      }
    }
  }

  private Class<?> jdkBase() {
    Class<?> base = type;
    while (!Classes.isJdk(base)) {
      base = base.getSuperclass();
    }
    return base;
  }

  boolean isExternal() {
    for (Layer layer : layers) {
      if (layer instanceof SerialLayer && ((SerialLayer) layer).form == SerialLayer.Form.EXTERNAL) {
        return true;
      }
    }
    return false;
  }

  /** writeReplace and readResolve count unless the class that declares them is not stored by its contract. */
  void findReplacingHooks() {
    if (isSerializable(type)) {
      writeReplace = replacingHook("writeReplace");
      readResolve = replacingHook("readResolve");
    }
  }

  private MethodHandle replacingHook(String name) {
    MethodHandle hook = Access.hook(type, name);
    for (Class<?> owner = type; hook != null && owner != null; owner = owner.getSuperclass()) {
      for (Layer layer : layers) {
        if (layer.owner == owner && layer.kind != Kind.SERIAL && isSerializable(owner)) {
          return null;
        }
      }
      if (declares(owner, name)) {
        break;
      }
    }
    return hook == null ? null : hook.asType(MethodType.methodType(Object.class, Object.class));
  }

  private static boolean declares(Class<?> owner, String method) {
    try {
      return owner.getDeclaredMethod(method) != null;
    } catch (NoSuchMethodException e) {
      return false;
    }
  }

  /** A class that says how it is serialized has taken care of its native state. */
  private void checkNativeState() {
    boolean isCareful = writeReplace != null || readResolve != null;
    for (Class<?> owner = type; !Classes.isJdk(owner) && !isCareful; owner = owner.getSuperclass()) {
      for (Layer layer : layers) {
        isCareful |= layer.owner == owner && layer instanceof SerialLayer && ((SerialLayer) layer).hasHook();
      }
      if (!isCareful) {
        Policy.checkNoNativeState(owner);
      }
    }
    // A plain superclass is still copied field by field, whatever its subclass does.
    for (Layer layer : layers) {
      if (layer.kind == Kind.PLAIN && !Classes.isJdk(layer.owner) && writeReplace == null) {
        Policy.checkNoNativeState(layer.owner);
      }
    }
  }

  boolean hasReadHooks() {
    for (Layer layer : layers) {
      if (layer instanceof SerialLayer && ((SerialLayer) layer).hasReadHook() && !Classes.isJdk(layer.owner)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the class's own code may put state into its plain superclasses, or count on their constructor. */
  private boolean hooksMayRebuildSuperclass() {
    return canStartFromConstructor() && LoadingCode.needsConstructor(this);
  }

  boolean canStartFromConstructor() {
    if (!isSerializable(type) || Classes.isJdk(type) || isRecord(type) || firstPlainSuperclass() == Object.class) {
      return false;
    }
    for (Layer layer : layers) {
      if (layer.kind != Kind.PLAIN && layer.kind != Kind.SERIAL && layer.kind != Kind.INHERITED) {
        return false;
      }
    }
    return !isSerializable(jdkBase()) && (constructor != null || inheritedConstructor() != null);
  }

  /** Loads as the JDK does, from the plain superclass's constructor, and then restores what no hook has. */
  void startFromConstructor() {
    List<Class<?>> owners = new ArrayList<>();
    while (!layers.isEmpty() && layers.get(0).kind == Kind.PLAIN) {
      owners.add(layers.remove(0).owner);
    }
    if (!owners.isEmpty()) {
      layers.add(InheritedLayer.of(firstPlainSuperclass(), owners, hasReadHooks()));
    }
    constructor = constructor != null ? constructor : inheritedConstructor();
  }

  Class<?> firstPlainSuperclass() {
    Class<?> plain = type;
    while (isSerializable(plain)) {
      plain = plain.getSuperclass();
    }
    return plain;
  }

  /** The constructor that the JDK's own streams run for a Serializable class, or null. */
  Constructor<?> inheritedConstructor() {
    try {
      Constructor<?> inherited = firstPlainSuperclass().getDeclaredConstructor();
      return Modifier.isPrivate(inherited.getModifiers()) ? null : Access.borrow(type, inherited);
    } catch (NoSuchMethodException e) {
      return null;
    }
  }

  static Constructor<?> externalConstructor(Class<?> type) {
    return (Constructor<?>) Access.askFactory("newConstructorForExternalization", Class.class, type);
  }

  boolean comparesByValue() {
    return Comparable.class.isAssignableFrom(type) || hasherOf(type) != Object.class;
  }

  /** The class whose hashCode the objects of this one have. */
  static Class<?> hasherOf(Class<?> type) {
    try {
      return type.getMethod("hashCode").getDeclaringClass();
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
  }
}
