package cloudpicklejx.version2;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Layer;
import cloudpicklejx.codec.PlainLayer;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.ScalarCodec;
import cloudpicklejx.objects.Anatomy;
import cloudpicklejx.objects.ObjectCodec;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Reads a Serializable object whose plain superclass the hooks of other objects use, as to register a listener.
 *
 * <p>Under the JDK's streams those hooks find what the superclass's constructor has made. So the fields that
 * they may change are lent to them in that state, until the last hook and the last validation have run. As in
 * {@link InheritedLayer}, what they have changed is then theirs, and the rest gets its stored value.
 */
final class LentSuperclassCodec extends Codec {
  /** Reads all but the lent fields. */
  private final ObjectCodec rest;
  /** Null where {@link #rest} runs a constructor. */
  private final Constructor<?> constructor;
  /** Reads only the lent fields, and follows the {@link #layersAhead} in a record. Null if none is lent. */
  private final InheritedLayer lent;
  private final List<Layer> layersAhead;

  private LentSuperclassCodec(Anatomy whole, Set<InstanceField> lentFields) {
    super(whole.type);
    Anatomy anatomy = new Anatomy(whole.type);
    anatomy.readResolve = whole.readResolve;
    anatomy.constructor = whole.constructor;
    InheritedLayer inherited = null;
    List<PlainLayer> plain = new ArrayList<>();
    for (Layer layer : whole.layers) {
      if (layer instanceof InheritedLayer) {
        inherited = (InheritedLayer) layer;
        anatomy.layers.add(inherited.only(field -> !lentFields.contains(field)));
      } else if (layer.kind == Layer.Kind.PLAIN) {
        plain.add((PlainLayer) layer);
        anatomy.layers.add(InheritedLayer.only((PlainLayer) layer, field -> !lentFields.contains(field)));
      } else {
        anatomy.layers.add(layer);
      }
    }
    rest = new ObjectCodec(anatomy);
    constructor = whole.constructor == null ? whole.inheritedConstructor() : null;
    layersAhead = inherited == null ? List.of() : whole.layers.subList(0, whole.layers.indexOf(inherited));
    inherited = inherited != null ? inherited : new InheritedLayer(whole.firstPlainSuperclass(), plain, false);
    lent = lentFields.isEmpty() ? null : inherited.only(lentFields::contains);
  }

  /** The codec for a load that has these classes with reading hooks. Most often that is the given one. */
  static Codec beside(Codec codec, List<Class<?>> hooked) {
    if (!(codec instanceof ObjectCodec) || !Anatomy.isSerializable(codec.type) || Jdk.owns(codec.type)) {
      return codec;
    }
    return choose((ObjectCodec) codec, hooked);
  }

  private static Codec choose(ObjectCodec codec, List<Class<?>> hooked) {
    Anatomy anatomy = codec.anatomy;
    Set<InstanceField> lentFields = new HashSet<>();
    boolean isRead = false;
    for (Layer layer : anatomy.layers) {
      boolean isInherited = layer instanceof InheritedLayer;
      for (InstanceField field : plainFieldsOf(layer)) {
        for (Class<?> each : hooked) {
          // An inherited layer is there for the hooks of the subclasses.
          if (field.isBound() && !(isInherited && field.declarer().isAssignableFrom(each))) {
            HookReach reach = HookReach.of(each, anatomy.type);
            isRead |= !isInherited && reach.mayRead(field) && !ScalarCodec.holdsOnlyValues(field.type());
            if (reach.mayChange(field)) {
              lentFields.add(field);
            }
          }
        }
      }
    }
    boolean isUsed = isRead || !lentFields.isEmpty();
    return isUsed && anatomy.canStartFromConstructor() ? new LentSuperclassCodec(anatomy, lentFields) : codec;
  }

  private static List<InstanceField> plainFieldsOf(Layer layer) {
    if (layer instanceof InheritedLayer) {
      return ((InheritedLayer) layer).stored;
    }
    return layer.kind == Layer.Kind.PLAIN ? List.of(((PlainLayer) layer).fields.all) : List.of();
  }

  @Override
  public Object create(RecordReader in) throws Throwable {
    RecordReader start = in.copy();
    // A hook that only reads can miss nothing but the fields that a cycle keeps from landing.
    Object shell = constructor == null || lent == null && !in.isHeldBack() ? rest.create(in) : construct(in);
    if (lent != null) {
      ConstructedState beforeHooks = new ConstructedState(shell, lent.owner);
      in.afterValidations(() -> {
        Object scratch = layersAhead.isEmpty() ? null : Access.allocate(type);
        layersAhead.forEach(layer -> layer.fill(scratch, start));
        lent.restore(shell, start, beforeHooks);
      });
    }
    return shell;
  }

  private Object construct(RecordReader in) throws Throwable {
    try {
      return rest.landAhead(constructor.newInstance(), in);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  @Override
  public void fill(Object shell, RecordReader in) {
    rest.fill(shell, in);
  }

  @Override
  public Object finish(Object shell, RecordReader in) throws Throwable {
    return rest.finish(shell, in);
  }

  @Override
  public boolean needsFinish() {
    return rest.needsFinish();
  }

  @Override
  public boolean resolves() {
    return rest.resolves();
  }

  @Override
  public boolean has(Trait trait) {
    return rest.has(trait) || trait == Trait.RUNS_APPLICATION_CODE && lent != null;
  }
}
