package cloudpicklejx.copy;

import cloudpicklejx.Jdk;
import cloudpicklejx.Refusal;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.jdk.Chooser;
import cloudpicklejx.jdk.Policy;
import cloudpicklejx.jdk.ProxyCodec;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The ways in which one object may have to be treated unlike the rest of its class. */
final class Oddities {
  /** False for most classes, whose objects need no look. */
  final boolean exist;
  final JdkClasses.Markers markers;
  /** Whether the application's class has a writeReplace. */
  final boolean isReplaced;
  /** The transient longs, each of which may be the address of something outside the Java heap. */
  final List<InstanceField> handles = new ArrayList<>();
  /** The last walk to find that no object of the class needs a look. Static fields change, so each asks anew. */
  Object ordinaryIn;

  private final Set<Object> shared;
  private final Chooser chooser;
  private final MethodHandle readResolve;

  /** @param shared the objects of the class that the user wants shared, or null */
  Oddities(Class<?> type, Codec codec, Set<Object> shared) {
    this.shared = shared;
    markers = JdkClasses.markersOf(type);
    boolean isPart = JdkClasses.isPartOfCollection(type);
    chooser = codec instanceof Chooser && !isPart ? (Chooser) codec : null;
    boolean hasContract = codec != null && !isPart && hasContract(type);
    isReplaced = hasContract && !Jdk.owns(type) && Access.hook(type, "writeReplace") != null;
    readResolve = hasContract ? resolverOf(type) : null;
    for (InstanceField field : hasContract ? InstanceField.allOf(type) : List.<InstanceField>of()) {
      if (field.isTransient() && field.type() == long.class && hasContract(field.declarer())
          && field.declarer().getModule() != Object.class.getModule()) {
        handles.add(field);
      }
    }
    exist = shared != null || isReplaced || chooser != null || readResolve != null || Proxy.class.isAssignableFrom(type);
  }

  /** Whether the class's hooks and transient marks mean anything. */
  static boolean hasContract(Class<?> type) {
    return Serializable.class.isAssignableFrom(type) && !type.isArray() && !Policy.ignoresContract(type);
  }

  /** Null unless it could give back another object than the one that it is called on. */
  private static MethodHandle resolverOf(Class<?> type) {
    MethodHandle hook = Access.hook(type, "readResolve");
    return hook == null || !Jdk.owns(type) && CodeFacts.resolvesToItself(type) ? null : hook;
  }

  /** The plan for this one object. */
  Plan planFor(Object object, Plan usual) {
    if (shared != null && shared.contains(object)) {
      return Plan.SHARED;
    }
    if (ProxyCodec.isPythonObject(object)) {
      return Plan.PYTHON;
    }
    if (usual.kind == Plan.Kind.PYTHON) {
      return usual;
    }
    Codec own = ownCodec(object);
    if (own != null) {
      return own.isValue() ? Plan.SHARED : Plan.REMADE;
    }
    return readResolve != null && usual.kind == Plan.Kind.FIELDS && isUnique(object, usual) ? Plan.SHARED : usual;
  }

  private Codec ownCodec(Object object) {
    try {
      return chooser == null ? null : chooser.exceptionOrNull(object);
    } catch (Refusal e) {
      return null; // It is about what a stream would lose, and fields lose nothing.
    }
  }

  /** Whether readResolve turns a copy back into the original. It runs on one that is then thrown away. */
  private boolean isUnique(Object object, Plan plan) {
    Object probe = plan.shallowCopyOf(object);
    // A view that finds the original through its owner is not unique: the owner's copy needs a view of its own.
    for (InstanceField field : plan.references) {
      Object held = field.get(object);
      if (held != null && held != object
          && InstanceField.allOf(held.getClass()).stream().anyMatch(back -> back.width == 0 && back.get(held) == object)) {
        field.set(probe, null);
      }
    }
    try {
      return readResolve.invoke(probe) == object;
    } catch (VirtualMachineError e) {
      throw e;
    } catch (Throwable e) {
      return false;
    }
  }

  boolean mayOwnHandle(Object object, Plan plan) {
    for (InstanceField field : handles) {
      if (field.bits(object) != 0 && (plan.leftOut == null || !plan.leftOut.covers(field))) {
        return true;
      }
    }
    return false;
  }

  /** If a class's hooks give a copy the very same numbers, they are no addresses. */
  boolean areNoHandles(Object original, Object remade) {
    return remade != null && remade.getClass() == original.getClass()
        && handles.stream().allMatch(field -> field.isSameIn(original, remade));
  }
}
