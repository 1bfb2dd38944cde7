package cloudpicklejx.objects;

import cloudpicklejx.Jdk;
import cloudpicklejx.codec.Codec.Trait;
import cloudpicklejx.codec.Layer;
import cloudpicklejx.codec.Layer.Kind;
import cloudpicklejx.containers.ArrayBackedLayer;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/** Works out from a class's layers what loading has to know about it. */
final class Traits {
  private final Anatomy anatomy;
  private final Set<Trait> found = EnumSet.noneOf(Trait.class);
  private boolean hasJdkContainer;
  /** Whether any Serializable class but the topmost has a hook for reading. */
  boolean hasSubclassHook;
  boolean hasLayerToFinish;

  Traits(Anatomy anatomy) {
    this.anatomy = anatomy;
    boolean isSubclass = false;
    for (Layer layer : anatomy.layers) {
      add(layer, isSubclass);
      isSubclass |= layer.kind != Kind.PLAIN && layer.kind != Kind.SUPERCLASSES;
    }
    boolean isApplication = !Jdk.owns(anatomy.type);
    set(Trait.CONSTRUCTS, isApplication && anatomy.constructor != null);
    set(Trait.RUNS_APPLICATION_CODE, has(Trait.LEADS) || has(Trait.CONSTRUCTS));
    set(Trait.RUNS_APPLICATION_CODE, isApplication && anatomy.readResolve != null);
    set(Trait.KEY_BY_VALUE, isApplication && Anatomy.comparesByValue(anatomy.type));
  }

  private void add(Layer layer, boolean isSubclass) {
    boolean isHook = layer.needsFinish() && layer.kind != Kind.CONTAINER;
    boolean holdsListeners = layer.kind == Kind.LISTENERS;
    hasLayerToFinish |= layer.needsFinish();
    hasSubclassHook |= isSubclass && isHook && layer.kind == Kind.SERIAL;
    hasJdkContainer |= Jdk.owns(layer.owner) && (layer.needsFinish() || layer.kind == Kind.CHOSEN_FIELDS);
    set(Trait.HOOKED, isHook);
    set(Trait.LEADS, isHook && (!isInBaseModule(layer.owner) || holdsListeners));
    set(Trait.PUTS_OFF, holdsListeners);
    set(Trait.SEQUENCE, layer instanceof ArrayBackedLayer);
    set(Trait.GROWS, layer.needsFinish() && isInBaseModule(layer.owner) && !holdsListeners);
    set(Trait.LANDS_LAST, layer.kind == Kind.SERIAL && !isInBaseModule(anatomy.type));
    set(Trait.SUPERSEDES, layer.supersedes());
  }

  /** The hooks of java.base ask only for finished children. Swing's, like an application's, depend on the order. */
  private static boolean isInBaseModule(Class<?> type) {
    return type.getModule() == Object.class.getModule();
  }

  private void set(Trait trait, boolean applies) {
    if (applies) {
      found.add(trait);
    }
  }

  boolean has(Trait trait) {
    return found.contains(trait);
  }

  /** Whether it is a Map or a Set whose hash table is the application's own work. */
  boolean hashesByItself() {
    Class<?> type = anatomy.type;
    return !Jdk.owns(type) && !hasJdkContainer
        && (Map.class.isAssignableFrom(type) || Set.class.isAssignableFrom(type));
  }
}
