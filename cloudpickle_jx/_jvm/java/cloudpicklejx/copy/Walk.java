package cloudpicklejx.copy;

import cloudpicklejx.jdk.ProxyCodec;
import cloudpicklejx.statics.StaticObjects;

/** What a deep copy and a snapshot have in common: the objects met so far, and which of them are shared. */
abstract class Walk {
  final Plans plans;
  final StaticObjects statics = new StaticObjects();
  Twins table;

  /** Stands for this walk in {@link Oddities#ordinaryIn}, and keeps none of its objects alive. */
  private final Object stamp = new Object();

  Walk(Plans plans) {
    this.plans = plans;
    plans.refresh();
  }

  /** The plan for this one object, which the walk meets for the first time. */
  final Plan planFor(Object object, Plan usual) {
    Oddities oddities = usual.oddities;
    if (oddities.markers.include(object)) {
      return Plan.SHARED;
    }
    if (oddities.ordinaryIn == stamp) {
      return usual;
    }
    boolean mayBeStatic = usual.kind != Plan.Kind.PYTHON && statics.mayInclude(usual.type);
    // Its replacement is how such a class keeps that object unique, and its code may compare it with ==.
    if (mayBeStatic && statics.placeOf(object) != null || oddities.isReplaced && statics.isInFinalField(object)) {
      return Plan.SHARED;
    }
    if (!mayBeStatic && !oddities.exist) {
      oddities.ordinaryIn = stamp;
    }
    return oddities.exist ? oddPlanFor(object, usual) : usual;
  }

  /** The same for the object that the user has asked to copy, which may be a singleton. */
  final Plan planForAsked(Object root, Plan usual) {
    Plan plan = planFor(root, usual);
    return plan == Plan.SHARED && statics.isSingleton(root) ? oddPlanFor(root, usual) : plan;
  }

  private Plan oddPlanFor(Object object, Plan usual) {
    return plans.sharesCallbacks && ProxyCodec.isPythonObject(object) ? Plan.SHARED : usual.oddities.planFor(object, usual);
  }
}
