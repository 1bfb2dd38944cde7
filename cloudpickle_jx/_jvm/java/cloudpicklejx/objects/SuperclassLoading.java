package cloudpicklejx.objects;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Layer;
import cloudpicklejx.codec.PlainLayer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Picks how the plain superclasses of one Serializable class are loaded.
 *
 * <p>Where no hook can change them they simply get their stored state, and no constructor runs. Otherwise a
 * {@link SuperclassLayer} watches what the hooks do.
 */
public final class SuperclassLoading {
  private final ObjectCodec described;
  private final List<PlainLayer> parts;
  private volatile Codec forOwnHooks;
  private volatile Codec forAllHooks;

  SuperclassLoading(ObjectCodec described, List<PlainLayer> parts) {
    this.described = described;
    this.parts = parts;
  }

  /** Null unless the codec reads the plain superclasses of a Serializable class, and could run their constructor. */
  public static SuperclassLoading of(Codec codec) {
    return codec instanceof ObjectCodec ? ((ObjectCodec) codec).superclassLoading : null;
  }

  /** Whether loading a record of this codec runs a constructor, whatever else the stream holds. */
  public static boolean runsConstructor(Codec codec) {
    return (of(codec) == null ? codec : of(codec).forOwnHooks()).has(Codec.Trait.CONSTRUCTS);
  }

  /** The codec for an object that only its own hooks use. */
  public Codec forOwnHooks() {
    if (forOwnHooks == null) {
      forOwnHooks = chooseForOwnHooks();
    }
    return forOwnHooks;
  }

  private Codec chooseForOwnHooks() {
    boolean needsConstructor = HookCode.of(described.type).needsConstructor();
    if (!described.anatomy.hasSuperclassLayer()) {
      return needsConstructor ? withLayer(SuperclassLayer.Timing.AFTER_OWN_HOOKS) : described;
    }
    // A superclass that has changed since the dump, or of which a part is not stored, needs its constructor too.
    return needsConstructor || !isWhole() ? described : withLayer(SuperclassLayer.Timing.BEFORE_HOOKS);
  }

  private boolean isWhole() {
    long stored = parts.stream().flatMap(part -> Arrays.stream(part.fields.all))
        .filter(field -> field.isBound() && !Anatomy.isSerializable(field.declarer()))
        .count();
    return stored == InstanceField.allOf(described.anatomy.firstPlainSuperclass()).size()
        && stored == parts.stream().mapToInt(part -> part.fields.all.length).sum();
  }

  private Codec withLayer(SuperclassLayer.Timing timing) {
    return new ObjectCodec(described.anatomy.withSuperclassLayer(timing));
  }

  /** The codec for an object with which the hooks of others register themselves, as they do with a listener. */
  public Codec forAllHooks() {
    if (forAllHooks == null) {
      forAllHooks = withLayer(SuperclassLayer.Timing.AFTER_ALL_HOOKS);
    }
    return forAllHooks;
  }

  /**
   * Where a record refers to the objects in these superclasses that the hooks of another class may change. A
   * position that is negative counts from the end of the record's references.
   */
  public List<Integer> referencesUsedBy(Class<?> hooked) {
    List<InstanceField> fields = new ArrayList<>();
    parts.forEach(part -> fields.addAll(Arrays.asList(part.fields.all)));
    fields.removeIf(field -> field.width != 0);
    List<Layer> layers = described.anatomy.layers;
    int first = layers.get(layers.size() - 1).kind == Layer.Kind.SUPERCLASSES ? -fields.size() : 0;
    List<Integer> positions = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      if (HookCode.of(hooked, described.type).exposes(fields.get(i))) {
        positions.add(first + i);
      }
    }
    return positions;
  }
}
