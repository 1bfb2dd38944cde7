package cloudpicklejx.write;

import cloudpicklejx.Refusal;
import cloudpicklejx.catalog.Codecs;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.jdk.RefusedCodec;
import java.util.IdentityHashMap;
import java.util.Map;

/** Picks the codec of each object in one dump, and remembers what holds for a whole class. */
final class Treatments {
  private static final Treatment NONE = new Treatment(null, null, false);

  private final GraphWriter writer;
  private final Map<Class<?>, Treatment> byClass = new IdentityHashMap<>();
  private Treatment last = NONE;
  /** Whether the dump has met a class whose objects may be views. */
  boolean hasViews;

  static final class Treatment {
    final Class<?> type;
    final Codec codec;
    final boolean mayBeConstant;
    /** The number of the type that all objects of the class are written as, or 0 if each needs a look. */
    int uniformType;

    Treatment(Class<?> type, Codec codec, boolean mayBeConstant) {
      this.type = type;
      this.codec = codec;
      this.mayBeConstant = mayBeConstant;
    }
  }

  Treatments(GraphWriter writer) {
    this.writer = writer;
  }

  Treatment of(Class<?> type) {
    if (last.type != type) {
      Treatment known = byClass.get(type);
      last = known != null ? known : add(type);
    }
    return last;
  }

  private Treatment add(Class<?> type) {
    Treatment treatment;
    try {
      treatment = new Treatment(type, Codecs.of(type), writer.statics.mayBeConstant(type));
    } catch (LinkageError | RuntimeException e) {
      // Its members may name a class that is not on the class path. A reducer can still rebuild it.
      treatment = new Treatment(type, new RefusedCodec(type, "looking at its class threw " + e), false);
    }
    byClass.put(type, treatment);
    hasViews |= DetachedViews.mayBeView(type) && !treatment.codec.has(Codec.Trait.HOOKED);
    return treatment;
  }

  void forget() {
    byClass.clear();
    last = NONE;
  }

  /** The codec that writes this object, before any writeReplace. */
  Codec codecFor(Object object) {
    if (writer.externals.claims(object, writer.record.openNode())) {
      return ExternalCodec.INSTANCE;
    }
    Treatment treatment = of(object.getClass());
    Codec constant = treatment.mayBeConstant ? writer.statics.constantCodec(object) : null;
    return constant != null ? constant : treatment.codec.choose(object, writer.record);
  }

  /** Has the other objects of a class written as this one is, with no look at them, if that is sure to be right. */
  void generalize(Object sample, Codec codec, int type) {
    Treatment treatment = of(sample.getClass());
    if (codec == treatment.codec && !treatment.mayBeConstant && codec.isUniform() && writer.externals.claimsByClassAlone()) {
      treatment.uniformType = type;
    }
  }

  /** Whether the object itself would be refused, whatever it refers to. */
  boolean refuses(Object object) {
    try {
      if (writer.nodes.index.get(object) == 0) {
        codecFor(object);
      }
      return false;
    } catch (Refusal e) {
      return true;
    }
  }
}
