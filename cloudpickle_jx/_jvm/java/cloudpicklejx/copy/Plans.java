package cloudpicklejx.copy;

import cloudpicklejx.Jdk;
import cloudpicklejx.Refusal;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.catalog.Codecs;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.copy.Plan.Kind;
import cloudpicklejx.jdk.Chooser;
import cloudpicklejx.jdk.Policy;
import cloudpicklejx.jdk.RefusedCodec;
import cloudpicklejx.lambdas.LambdaCodec;
import cloudpicklejx.objects.ObjectCodec;
import cloudpicklejx.write.Externals;
import java.io.Externalizable;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Decides how each class is copied, for all the copies that have the same reducers and share the same objects. */
public final class Plans {
  private static final int RECENT = 1 << 12;

  final Classes classes;
  final Class<?>[] reduced;
  final boolean sharesCallbacks;

  /** Whether they are for snapshots, which make no new objects. */
  private final boolean isInPlace;
  private Plans forSnapshots;
  private final Map<Class<?>, Set<Object>> shared = new HashMap<>();
  private final Map<Class<?>, Plan> byClass = new ConcurrentHashMap<>();
  /** In front of that map, which is too slow to ask for every reference. */
  private final Plan[] recent = new Plan[RECENT];
  /** A new one shows that the codecs were forgotten, because the user has said something about a class. */
  private volatile Codec sample;

  /** @param reduced the classes that have a Python reducer */
  public Plans(Classes classes, Class<?>[] reduced) {
    this(classes, reduced, false, false);
  }

  private Plans(Classes classes, Class<?>[] reduced, boolean sharesCallbacks, boolean isInPlace) {
    this.classes = classes;
    this.reduced = reduced;
    this.sharesCallbacks = sharesCallbacks;
    this.isInPlace = isInPlace;
  }

  private Plans forSnapshots() {
    return forSnapshots = forSnapshots != null ? forSnapshots : new Plans(classes, new Class<?>[0], true, true);
  }

  /** JPype hangs if memory runs out in a constructor, so Python calls none of a walk's. */
  public SavedGraph snapshot(Object root, Object[] shared) {
    return new SavedGraph(forSnapshots(), shared).saving(root);
  }

  /** For copies that share Python's callbacks, and all that these objects reach now. */
  public Plans sharing(Object[] objects) {
    Plans sharing = new Plans(classes, reduced, true, false);
    for (Object each : new SavedGraph(forSnapshots(), objects).objects()) {
      sharing.shared.computeIfAbsent(each.getClass(), type -> Collections.newSetFromMap(new IdentityHashMap<>()))
          .add(each);
    }
    return sharing;
  }

  /** @param isAsked whether the root is the very object that the user has asked to copy */
  public DeepCopy begin(Object root, boolean isAsked) {
    return DeepCopy.of(this, root, isAsked);
  }

  /** The root's twin, or the {@link DeepCopy} itself if Python has a part in it. That saves Python a call. */
  public Object copy(Object root) {
    DeepCopy copy = begin(root, true);
    if (root != null && copy.firstTwin == root && shared.getOrDefault(root.getClass(), Set.of()).contains(root)) {
      throw rootIsShared();
    }
    return copy.firstTwin != null ? copy.firstTwin : copy;
  }

  static IllegalArgumentException rootIsShared() {
    return new IllegalArgumentException(
        "the object is in `share`, or something there leads to it, so all of it would be shared");
  }

  /** Called once before each walk. */
  void refresh() {
    Codec now = Codecs.of(Object.class);
    if (now != sample) {
      byClass.clear();
      Arrays.fill(recent, null);
      sample = now;
    }
  }

  Plan of(Class<?> type) {
    int cell = System.identityHashCode(type) & RECENT - 1;
    Plan plan = recent[cell];
    if (plan == null || plan.type != type) {
      plan = find(type);
      recent[cell] = plan;
    }
    return plan;
  }

  private Plan find(Class<?> type) {
    Plan plan = byClass.get(type);
    if (plan == null) {
      // Not inside the map's lock, since looking at a class may load others.
      Plan made = make(type);
      plan = byClass.putIfAbsent(type, made);
      return plan == null ? made : plan;
    }
    return plan;
  }

  private Plan make(Class<?> type) {
    if (Externals.findReducer(reduced, type) >= 0) {
      return plan(type, Kind.PYTHON, null, null);
    }
    Codec codec = null;
    try {
      codec = Codecs.of(type);
      Kind kind = kindOf(type, codec);
      if (kind == Kind.SHARED) {
        return plan(type, kind, null, null);
      }
      JdkClasses.findMarkersFor(type);
      return plan(type, kind, codec, null);
    } catch (Refusal refusal) {
      JdkClasses.findMarkersFor(Jdk.owns(type) ? type : Object.class);
      return plan(type, Kind.REFUSED, codec instanceof Chooser ? codec : null, refusal.getMessage());
    } catch (LinkageError | RuntimeException e) {
      // Its members may name a class that is not on the class path.
      return plan(type, Kind.REFUSED, null, "looking at its class threw " + e);
    }
  }

  private Plan plan(Class<?> type, Kind kind, Codec codec, String reason) {
    return new Plan(type, kind, new Oddities(type, codec, shared.get(type)), reason);
  }

  private Kind kindOf(Class<?> type, Codec codec) {
    if (type.isArray()) {
      return type.getComponentType().isPrimitive() ? Kind.PRIMITIVE_ARRAY : Kind.REFERENCE_ARRAY;
    }
    Codec usual = Chooser.usualOf(codec);
    if (usual.isValue() || JdkClasses.isImmutable(type)) {
      return Kind.SHARED;
    }
    if (LambdaCodec.isLambda(type)) {
      return InstanceField.allOf(type).isEmpty() ? Kind.SHARED : Kind.FIELDS;
    }
    boolean needsHooks = !isInPlace && Threads.needsItsHooks(type) || JdkClasses.isWidget(type);
    boolean isSavedLocal = isInPlace && ThreadLocal.class.isAssignableFrom(type);
    if (JdkClasses.goesByFields(type) && !needsHooks || Proxy.isProxyClass(type) || isSavedLocal) {
      checkNoNativeState(type);
      return Kind.FIELDS;
    }
    // A stream has no way to make such an object, whereas a copy by fields needs none.
    boolean lacksConstructor = Externalizable.class.isAssignableFrom(type) && !Thread.class.isAssignableFrom(type);
    if (usual instanceof RefusedCodec && !lacksConstructor) {
      usual.choose(null, null); // Throws the refusal.
    }
    if (needsHooks || !(usual instanceof ObjectCodec || usual instanceof RefusedCodec)) {
      return Kind.REMADE;
    }
    try {
      checkNoNativeState(type);
      return Kind.FIELDS;
    } catch (Refusal e) {
      return Kind.REMADE;
    }
  }

  private static void checkNoNativeState(Class<?> type) {
    for (Class<?> owner = type; !Jdk.owns(owner); owner = owner.getSuperclass()) {
      Policy.checkNoNativeState(owner);
    }
  }
}
