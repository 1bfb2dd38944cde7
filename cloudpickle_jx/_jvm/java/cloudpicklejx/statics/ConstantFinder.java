package cloudpicklejx.statics;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.lambdas.LambdaCodec;
import cloudpicklejx.recipes.Recipe;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** Decides, for one dump, which objects are constants. */
final class ConstantFinder {
  /** Anything nested deeper is taken to be neither a value nor a constant, and so is copied. */
  private static final int MOST_DEPTH = 64;

  private static final AtomicLong DUMPS = new AtomicLong();

  private long dump;
  private Candidates last;
  private int depth;
  /** The verdicts that took a look at an object's fields. Made on demand, as most dumps need none. */
  private Map<Object, Place> places;

  private Map<Object, Boolean> immutable;
  private Map<Candidates, List<StaticContainer.Contents>> containers;

  /** Looks for newly initialized classes, once in a dump. */
  void catchUp() {
    if (dump == 0) {
      dump = DUMPS.incrementAndGet();
      Holdings.update();
    }
  }

  void forget() {
    dump = 0;
    containers = null;
  }

  boolean mayBeConstant(Class<?> type) {
    catchUp();
    Candidates candidates = Candidates.of(type);
    boolean inFields = candidates.update();
    return !containersOf(candidates).isEmpty() || inFields;
  }

  /** Null for an object that is copied. {@link #mayBeConstant} has been asked about its class. */
  Place placeOf(Object object) {
    if (last == null || last.type != object.getClass()) {
      last = Candidates.of(object.getClass());
    }
    Candidates candidates = last;
    Place inField = candidates.fieldHolding(object);
    if (inField != null && inField.kind != Place.Kind.FINAL && inField.kind != Place.Kind.VALUE
        && candidates.recipes.isEmpty()) {
      return inField;
    }
    Place place = inField == null ? placeInContainer(object, candidates) : inField;
    if (place == null && candidates.recipes.isEmpty()) {
      return null;
    }
    if (places == null) {
      places = new IdentityHashMap<>(8);
    }
    if (!places.containsKey(object)) {
      // Constants may refer to each other in a ring, so this one counts as a constant meanwhile.
      places.put(object, place);
      places.put(object, decide(object, candidates, place));
    }
    return places.get(object);
  }

  private List<StaticContainer.Contents> containersOf(Candidates candidates) {
    if (!candidates.hasContainers) {
      return List.of();
    }
    if (containers == null) {
      containers = new IdentityHashMap<>(4);
    }
    List<StaticContainer.Contents> found = containers.get(candidates);
    if (found == null) {
      found = candidates.containersNow(dump);
      containers.put(candidates, found);
    }
    return found;
  }

  private Place placeInContainer(Object object, Candidates candidates) {
    List<StaticContainer.Contents> holding = containersOf(candidates);
    for (int i = 0; i < holding.size(); i++) {
      StaticContainer.Step step = holding.get(i).steps.get(object);
      if (step != null) {
        return new Place(Place.Kind.VALUE, holding.get(i).field, step, null);
      }
    }
    return null;
  }

  /** Whether the container of an element has another that may be like it. */
  boolean mayHaveDouble(Object element, Place place) {
    for (StaticContainer.Contents contents : containersOf(Candidates.of(element.getClass()))) {
      if (contents.field == place.field) {
        return contents.mayHaveDouble(element);
      }
    }
    return false;
  }

  boolean isConstant(Object object) {
    return mayBeConstant(object.getClass()) && placeOf(object) != null;
  }

  /** Whether an object cannot change, except within the constants that it holds. */
  boolean isValue(Object object) {
    if (object == null || object.getClass() == Object.class || Values.isScalar(object.getClass())) {
      return true;
    }
    if (object.getClass().isArray()) {
      return Array.getLength(object) == 0;
    }
    Values values = Values.of(object.getClass());
    if (values.isJdkValue || !values.isFrozen && !values.isReadOnlyCollection && !isWrapper(object)) {
      return values.isJdkValue;
    }
    if (immutable == null) {
      immutable = new IdentityHashMap<>(8);
    }
    if (immutable.putIfAbsent(object, true) == null) {
      immutable.put(object, holdsOnlyValues(object));
    }
    return immutable.get(object);
  }

  /** Whether an object has no state beyond its own fields: they hold only values and constants. */
  boolean holdsOnlyValues(Object object) {
    Object[] parts = partsOf(object);
    boolean result = parts != null && depth < MOST_DEPTH;
    depth++;
    try {
      for (int i = 0; result && i < parts.length; i++) {
        result = isValue(parts[i]) || isConstant(parts[i]);
      }
    } finally {
      depth--;
    }
    return result;
  }

  /** As {@link #holdsOnlyValues}, but counters and random generators are allowed too. */
  boolean holdsOnlySimpleState(Object object) {
    Object[] parts = partsOf(object);
    for (int i = 0; parts != null && i < parts.length; i++) {
      Object part = parts[i];
      if (part != null && FlatState.isTool(part.getClass())
          ? !FlatState.covers(part, 0) : !isValue(part) && !isConstant(part)) {
        return false;
      }
    }
    return parts != null;
  }

  /** What an object refers to, or null where that is hidden in the JDK's fields. */
  static Object[] partsOf(Object object) {
    Values values = Values.of(object.getClass());
    if (values.isReadOnlyCollection) {
      return StaticContainer.itemsOf(object);
    }
    if (!values.isPlain && !isWrapper(object)) {
      return null;
    }
    List<Object> parts = new ArrayList<>();
    for (InstanceField field : values.isPlain ? Arrays.asList(values.fields) : InstanceField.allOf(object.getClass())) {
      if (field.width == 0) {
        parts.add(field.get(object));
      }
    }
    return parts.toArray();
  }

  private static boolean isWrapper(Object object) {
    return object instanceof Optional || LambdaCodec.isLambda(object.getClass());
  }

  private Place decide(Object object, Candidates candidates, Place place) {
    for (Recipe recipe : candidates.recipes) {
      Recipe.Match match = StaticField.isInitialized(recipe.factory()) ? recipe.match(object) : null;
      if (match != null) {
        return new Place(Place.Kind.RECIPE, null, null, match);
      }
    }
    if (place != null && place.kind == Place.Kind.VALUE) {
      return isValue(object) || Candidates.isSettableJdkValue(object.getClass()) ? place : null;
    }
    return place == null || place.kind != Place.Kind.FINAL || holdsOnlyValues(object) || isOnlyWay(object, place)
        ? place : null;
  }

  /** An unchanging constant of a class's own still goes by name where the class cannot be copied. */
  private static boolean isOnlyWay(Object object, Place place) {
    return place.field.owner.isInstance(object) && InstanceField.allFinal(object.getClass())
        && StaticsWriter.isRefused(object);
  }
}
