package cloudpicklejx.copy;

import cloudpicklejx.jdk.ProxyCodec;
import cloudpicklejx.statics.StaticObjects;
import java.util.Arrays;

/** What a deep copy and a snapshot have in common: the objects met so far, and which of them are shared. */
abstract class Walk {
  private static final byte UNASKED = 0;
  private static final byte NEVER_STATIC = 1;
  private static final byte MAY_BE_STATIC = 2;

  final Plans plans;
  Twins table;

  private final StaticObjects statics = new StaticObjects();
  /** By plan number. Static fields change, so each walk asks anew. */
  private byte[] staticness;

  Walk(Plans plans) {
    this.plans = plans;
    staticness = new byte[plans.refresh()];
  }

  /** The plan for this one object, which the walk meets for the first time. */
  final Plan planFor(Object object, Plan usual) {
    if (usual.oddities.markers.include(object) || usual.kind != Plan.Kind.PYTHON && isStatic(object, usual)) {
      return Plan.SHARED;
    }
    // Its replacement is how such a class keeps that object unique, and its code may compare it with ==.
    if (usual.oddities.isReplaced && statics.isInFinalField(object)) {
      return Plan.SHARED;
    }
    return usual.oddities.exist ? oddPlanFor(object, usual) : usual;
  }

  /** The same for the object that the user has asked to copy, which may be a singleton. */
  final Plan planForAsked(Object root, Plan usual) {
    Plan plan = planFor(root, usual);
    return plan == Plan.SHARED && statics.isSingleton(root) ? oddPlanFor(root, usual) : plan;
  }

  private Plan oddPlanFor(Object object, Plan usual) {
    Plan plan = usual.oddities.planFor(object, usual);
    return plans.sharesCallbacks && ProxyCodec.isPythonObject(object) ? Plan.SHARED : plan;
  }

  private boolean isStatic(Object object, Plan plan) {
    if (plan.number >= staticness.length) {
      staticness = Arrays.copyOf(staticness, 2 * plan.number + 1);
    }
    if (staticness[plan.number] == UNASKED) {
      staticness[plan.number] = statics.mayInclude(plan.type) ? MAY_BE_STATIC : NEVER_STATIC;
    }
    return staticness[plan.number] == MAY_BE_STATIC && statics.placeOf(object) != null;
  }
}
