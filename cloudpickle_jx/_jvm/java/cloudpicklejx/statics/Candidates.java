package cloudpicklejx.statics;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.ScalarCodec;
import cloudpicklejx.lambdas.LambdaCodec;
import cloudpicklejx.recipes.Recipe;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** The objects of one class that static fields hold, kept up to date from dump to dump. */
final class Candidates {
  private static final ClassValue<Candidates> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Candidates computeValue(Class<?> type) {
          return new Candidates(type);
        }
      };

  final Class<?> type;
  final Values values;
  final List<Recipe> recipes;

  /** The kind of place that a final field is for this class, or null if its objects are never constants. */
  private final Place.Kind kindInFinalField;

  private final boolean mayBeSingleton;
  private final boolean mayBeElement;

  // What follows is written under the lock of Holdings. The volatile ones are replaced, never changed.
  private volatile int version;
  private volatile PlacesByObject inFinalFields = new PlacesByObject(Map.of());
  private volatile Place[] inVariables = {};
  private volatile boolean hasVariables;
  volatile boolean hasContainers;

  /** The fields that are not final and could hold an object of this class, but have not so far. */
  private final List<StaticField> variables = new ArrayList<>();

  private final List<StaticContainer> containers = new ArrayList<>();
  private int finalsSeen;
  private int variablesSeen;
  private int containersSeen;

  /** Nearly every object that is looked up is absent, and one bit of its hash says so. */
  private static final class PlacesByObject {
    private final Map<Object, Place> places;
    private final long[] bits;

    PlacesByObject(Map<Object, Place> places) {
      this.places = places;
      bits = new long[Integer.highestOneBit(places.size() | 1)];
      for (Object object : places.keySet()) {
        int hash = System.identityHashCode(object);
        bits[hash >>> 6 & bits.length - 1] |= 1L << hash;
      }
    }

    boolean isEmpty() {
      return places.isEmpty();
    }

    Place get(Object object) {
      int hash = System.identityHashCode(object);
      return (bits[hash >>> 6 & bits.length - 1] & 1L << hash) == 0 ? null : places.get(object);
    }
  }

  private Candidates(Class<?> type) {
    this.type = type;
    values = Values.of(type);
    recipes = Recipe.covering(type);
    kindInFinalField = kindInFinalField();
    mayBeSingleton = kindInFinalField == Place.Kind.FINAL;
    mayBeElement = type == Object.class || values.isJdkValue || mayBeSingleton && values.isFrozen;
  }

  static Candidates of(Class<?> type) {
    return BY_CLASS.get(type);
  }

  private Place.Kind kindInFinalField() {
    if (Enum.class.isAssignableFrom(type)) {
      return ConstantFields.of(type).isEmpty() ? null : Place.Kind.EAGER;
    }
    if (type == Object.class || type.isArray() || LambdaCodec.isLambda(type) || isSharedTool()) {
      return Place.Kind.MARKER;
    }
    if (values.isJdkValue || ScalarCodec.covers(type) || values.isReadOnlyCollection || isSettableJdkValue(type)) {
      return Place.Kind.VALUE;
    }
    if (Classes.isJdk(type)) {
      return isJdkToken() ? Place.Kind.MARKER : null;
    }
    return Proxy.isProxyClass(type) || ThreadLocal.class.isAssignableFrom(type) ? null : Place.Kind.FINAL;
  }

  /** These have setters, so they count only in a final field of their own, where they are not meant to change. */
  static boolean isSettableJdkValue(Class<?> type) {
    return type == Date.class || type.getName().equals("java.awt.Point") || type.getName().equals("java.awt.Dimension");
  }

  /** Objects that hold such a tool mean to share it. Its state, if any, is part of its class's. */
  private boolean isSharedTool() {
    return FlatState.isTool(type) || type == ReentrantLock.class || type == ReentrantReadWriteLock.class;
  }

  /** A Serializable JDK class that is immutable, and has no readResolve to find its own constants with. */
  private boolean isJdkToken() {
    return Serializable.class.isAssignableFrom(type)
        && type != Class.class
        && InstanceField.allFinal(type)
        && InstanceField.allOf(type).stream().allMatch(field -> field.width != 0 || Values.isScalar(field.type()))
        && Access.hook(type, "writeReplace") == null
        && Access.hook(type, "readResolve") == null;
  }

  /** Catches up with the JVM. Returns whether an object of the class may be a constant, containers aside. */
  boolean update() {
    if (kindInFinalField != null && (version != Holdings.version || hasVariables)) {
      synchronized (Holdings.LOCK) {
        if (version != Holdings.version) {
          addNewFields();
        }
        updateVariables();
      }
    }
    return !inFinalFields.isEmpty() || inVariables.length > 0 || !recipes.isEmpty();
  }

  /** The field, final or set only once, that holds an object, or null. */
  Place fieldHolding(Object object) {
    Place found = inFinalFields.get(object);
    for (Place place : inVariables) {
      if (place.field.get() == object && (found == null || place.kind != Place.Kind.VALUE)) {
        return place;
      }
    }
    return found;
  }

  /** What is in those static containers that hold any object of the class. */
  List<StaticContainer.Contents> containersNow(long dump) {
    List<StaticContainer.Contents> holding = new ArrayList<>(0);
    synchronized (Holdings.LOCK) {
      for (StaticContainer container : containers) {
        StaticContainer.Contents contents = container.contents(dump);
        if (contents.types.contains(type)) {
          holding.add(contents);
        }
      }
    }
    return holding;
  }

  private void addNewFields() {
    List<StaticField> finals = Holdings.finalsHolding(type);
    if (version == 0 || finals.size() != finalsSeen) {
      finalsSeen = finals.size();
      inFinalFields = new PlacesByObject(placesIn(finals));
    }
    for (; variablesSeen < Holdings.VARIABLES.size() && mayBeSingleton; variablesSeen++) {
      if (Holdings.VARIABLES.get(variablesSeen).type.isAssignableFrom(type)) {
        variables.add(Holdings.VARIABLES.get(variablesSeen));
      }
    }
    for (; containersSeen < Holdings.CONTAINERS.size() && mayBeElement; containersSeen++) {
      if (Holdings.CONTAINERS.get(containersSeen).admits(type)) {
        containers.add(Holdings.CONTAINERS.get(containersSeen));
      }
    }
    // Most classes have nothing to sort, and the first use of a lambda costs a new JVM a millisecond.
    if (containers.size() > 1) {
      containers.sort((left, right) -> preferred(left.field, right.field));
    }
    hasVariables = !variables.isEmpty();
    hasContainers = !containers.isEmpty();
    version = Holdings.version;
  }

  private Map<Object, Place> placesIn(List<StaticField> finals) {
    Map<Object, Place> places = new IdentityHashMap<>(finals.size());
    List<StaticField> sorted = new ArrayList<>(finals);
    if (sorted.size() > 1) {
      sorted.sort(this::preferred);
    }
    for (StaticField field : sorted) {
      Place place = placeFor(field);
      Place earlier = places.get(field.get());
      if (place != null && (earlier == null || earlier.kind == Place.Kind.FINAL && place.kind == Place.Kind.EAGER)) {
        places.put(field.get(), place);
      }
    }
    if (Classes.isJdk(type) && !type.isArray()) {
      preferJdkFields(places);
    }
    return places;
  }

  private Place placeFor(StaticField field) {
    Object object = field.get();
    if (type == String.class && new String((String) object).intern() == object) {
      return Place.LITERAL;
    }
    if (type.isArray() && Array.getLength(object) > 0 || isCachedBox(object)) {
      return null;
    }
    boolean isSingleton = mayBeSingleton && Singletons.isSingleton(field, type);
    return new Place(isSingleton ? Place.Kind.EAGER : kindInFinalField, field);
  }

  private static boolean isCachedBox(Object object) {
    boolean isWhole =
        object instanceof Integer || object instanceof Long || object instanceof Short || object instanceof Byte;
    return isWhole && ((Number) object).byteValue() == ((Number) object).longValue()
        || object instanceof Boolean
        || object instanceof Character;
  }

  /** A library that keeps BigDecimal.ZERO or List.of() in a field of its own must not get into the stream by that. */
  private void preferJdkFields(Map<Object, Place> places) {
    for (Class<?> owner : new HashSet<>(List.of(type, Nest.topLevel(type)))) {
      for (StaticField field : StaticField.declaredBy(owner)) {
        if (field.isFinal && field.width == 0 && field.get() != null && field.get().getClass() == type) {
          places.remove(field.get());
          boolean isApi = Modifier.isPublic(field.field.getModifiers()) && Modifier.isPublic(type.getModifiers());
          if (isApi && !Values.isScalar(type)) {
            places.put(field.get(), new Place(kindInFinalField, field));
          }
        }
      }
    }
  }

  /**
   * Of several fields with one object, the one nearest to its class most likely defines it, and the others borrow it.
   */
  private int preferred(StaticField left, StaticField right) {
    int order = Integer.compare(distance(left), distance(right));
    return order != 0 ? order : left.owner.getName().compareTo(right.owner.getName());
  }

  private int distance(StaticField field) {
    if (field.owner.isAssignableFrom(type) || type.getName().startsWith(field.owner.getName() + "$$Lambda")) {
      return 0;
    }
    return Nest.topLevel(field.owner) == Nest.topLevel(type)
        ? 1 : field.owner.getPackageName().equals(type.getPackageName()) ? 2 : 3;
  }

  private void updateVariables() {
    for (int i = variables.size() - 1; i >= 0; i--) {
      StaticField field = variables.get(i);
      Object held = field.get();
      if (held != null && held.getClass() == type) {
        variables.remove(i);
        Place.Kind kind = kindInVariable(field);
        if (kind != null) {
          Place[] more = Arrays.copyOf(inVariables, inVariables.length + 1);
          more[more.length - 1] = new Place(kind, field);
          inVariables = more;
        }
      }
    }
  }

  /** Null if the field only keeps track of an object. */
  private Place.Kind kindInVariable(StaticField field) {
    if (Singletons.isSingleton(field, type)) {
      return Singletons.isLazy(field) ? Place.Kind.LAZY : Place.Kind.EAGER;
    }
    // Many a constant just lacks the word "final".
    return values.isFrozen && Nest.of(field.owner).setsOnlyOnce(field) ? Place.Kind.VALUE : null;
  }
}
