package cloudpicklejx.objects;

import cloudpicklejx.Jdk;
import cloudpicklejx.Refusal;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Layer;
import cloudpicklejx.codec.Layer.Kind;
import cloudpicklejx.codec.PlainLayer;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.ScalarCodec;
import cloudpicklejx.containers.Containers;
import cloudpicklejx.jdk.Policy;
import java.io.Externalizable;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Takes a class apart into layers, and decides what runs when one of its objects is made. */
public final class Anatomy {
  public final Class<?> type;
  /** In the order of a record: from the top of the hierarchy down, except that a {@link SuperclassLayer} may be last. */
  final List<Layer> layers = new ArrayList<>();
  MethodHandle writeReplace;
  MethodHandle readResolve;
  /** Null where no constructor runs. */
  public Constructor<?> constructor;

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
    if (anatomy.hasDataOfHooks() && anatomy.canStartFromConstructor()) {
      List<InstanceField> fields = anatomy.superclassFields();
      Layer superclasses = new SuperclassLayer(anatomy, SuperclassLayer.Use.MAY_CHANGE);
      anatomy = anatomy.withoutSuperclasses();
      // A plain class marks a field transient only for the sake of a subclass's hooks, which then save what matters.
      boolean isLeftToHooks = fields.stream().anyMatch(each -> each.isTransient() && !ScalarCodec.holdsOnlyValues(each.type()));
      if (!fields.isEmpty() && !isLeftToHooks) {
        // Last, since a writing hook may change what the superclasses hold before it writes that.
        anatomy.layers.add(superclasses);
      }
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
          ignoresContracts && !Jdk.owns(owner)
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
        if (!layer.isEmpty() || !Jdk.owns(owner)) {
          layers.add(0, layer);
        }
      } else if (Policy.isStateless(owner)) {
        continue;
      } else if (!Jdk.owns(owner) || Policy.isPlainJdkClass(owner)) {
        layers.add(0, new PlainLayer(owner, Kind.PLAIN));
      } else if (isSerializable(type)
          && (isSerializable(jdkBase) || isExternal() || inheritedConstructor() != null
              && hasSerialLayer(layer -> layer.hasReadHook() && !Jdk.owns(layer.owner)))) {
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
    while (!Jdk.owns(base)) {
      base = base.getSuperclass();
    }
    return base;
  }

  boolean isExternal() {
    return hasSerialLayer(layer -> layer.form == SerialLayer.Form.EXTERNAL);
  }

  /** Whether hooks write and read data of their own, which is how a class saves its plain superclasses. */
  public boolean hasDataOfHooks() {
    return hasSerialLayer(layer -> layer.hasReadHook() && layer.form != SerialLayer.Form.FIELDS);
  }

  boolean hasSerialLayer(Predicate<SerialLayer> test) {
    return layers.stream().anyMatch(layer -> layer instanceof SerialLayer && test.test((SerialLayer) layer));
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
    for (Class<?> owner = type; !Jdk.owns(owner) && !isCareful; owner = owner.getSuperclass()) {
      for (Layer layer : layers) {
        isCareful |= layer.owner == owner && layer instanceof SerialLayer && ((SerialLayer) layer).hasHook();
      }
      if (!isCareful) {
        Policy.checkNoNativeState(owner);
      }
    }
    // A plain superclass is still copied field by field, whatever its subclass does.
    for (Layer layer : layers) {
      if (layer.kind == Kind.PLAIN && !Jdk.owns(layer.owner) && writeReplace == null) {
        Policy.checkNoNativeState(layer.owner);
      }
    }
  }

  public boolean canStartFromConstructor() {
    if (!isSerializable(type) || Jdk.owns(type) || isRecord(type) || firstPlainSuperclass() == Object.class) {
      return false;
    }
    for (Layer layer : layers) {
      if (layer.kind != Kind.PLAIN && layer.kind != Kind.SERIAL && layer.kind != Kind.SUPERCLASSES) {
        return false;
      }
    }
    return !isSerializable(jdkBase()) && (constructor != null || inheritedConstructor() != null);
  }

  public boolean hasSuperclassLayer() {
    return layers.stream().anyMatch(layer -> layer.kind == Kind.SUPERCLASSES);
  }

  /** The layers of the plain superclasses, wherever they are. */
  List<PlainLayer> superclassParts() {
    List<PlainLayer> parts = new ArrayList<>();
    for (Layer layer : layers) {
      if (layer instanceof SuperclassLayer) {
        parts.addAll(((SuperclassLayer) layer).parts);
      } else if (isOfSuperclasses(layer)) {
        parts.add((PlainLayer) layer);
      }
    }
    return parts;
  }

  public List<InstanceField> superclassFields() {
    List<InstanceField> fields = new ArrayList<>();
    superclassParts().forEach(part -> fields.addAll(List.of(part.fields.all)));
    return fields;
  }

  /** Whether a record has the plain superclasses after the other layers, and not before them. */
  public boolean hasSuperclassesLast() {
    return isOfSuperclasses(layers.get(layers.size() - 1));
  }

  /** Takes a reader at the start of a record. Filling an object that is thrown away moves it past the other layers. */
  RecordReader moveToSuperclasses(RecordReader in) {
    Object scratch = Access.allocate(type);
    for (int i = 0; hasSuperclassesLast() && i < layers.size() - 1; i++) {
      layers.get(i).fill(scratch, in);
    }
    return in;
  }

  private static boolean isOfSuperclasses(Layer layer) {
    return layer.kind == Kind.SUPERCLASSES || layer.kind == Kind.PLAIN && !(layer instanceof AddedFields);
  }

  /** As the JDK's streams have it: nothing of the plain superclasses is stored, and their constructor runs. */
  Anatomy withoutSuperclasses() {
    Anatomy rest = new Anatomy(type);
    layers.stream().filter(layer -> !isOfSuperclasses(layer)).forEach(rest.layers::add);
    rest.writeReplace = writeReplace;
    rest.readResolve = readResolve;
    rest.constructor = constructor != null ? constructor : inheritedConstructor();
    return rest;
  }

  /** For the same records: the superclasses' constructor runs, and this layer reads what is stored of them. */
  public Anatomy withSuperclasses(Layer layer) {
    Anatomy result = withoutSuperclasses();
    result.layers.add(hasSuperclassesLast() ? result.layers.size() : 0, layer);
    return result;
  }

  public Class<?> firstPlainSuperclass() {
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

  static boolean comparesByValue(Class<?> type) {
    return Comparable.class.isAssignableFrom(type) || hasherOf(type) != Object.class;
  }

  /** The class whose hashCode the objects of this one have. */
  public static Class<?> hasherOf(Class<?> type) {
    try {
      return type.getMethod("hashCode").getDeclaringClass();
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
  }
}
