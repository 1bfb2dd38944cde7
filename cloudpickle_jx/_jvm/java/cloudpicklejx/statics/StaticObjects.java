package cloudpicklejx.statics;

import cloudpicklejx.access.Classes;
import cloudpicklejx.recipes.Recipe;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Tells which objects are constants or singletons. It remembers its answers, so each dump or copy makes its own. */
public final class StaticObjects {
  /** Bounds the Java stack. An object whose parts are nested deeper is copied. */
  private static final int MOST_DEPTH = 200;

  private boolean isCaughtUp;
  private Candidates last;
  private int depth;
  // All are made on demand, as most dumps need none.
  private Map<Object, Place> places;
  private Map<Object, Boolean> areValues;
  /** The objects that were found to be values while another was still being looked at. */
  private List<Object> provisional;

  private Map<Candidates, List<StaticContainer.Contents>> contents;

  /** False for most classes: none of their objects is a constant or a singleton, enum constants aside. */
  public boolean mayInclude(Class<?> type) {
    catchUp();
    return Candidates.of(type).areAny();
  }

  /** Whether it is a constant or a singleton. */
  public boolean includes(Object object) {
    return mayInclude(object.getClass()) && placeOf(object) != null;
  }

  public boolean isSingleton(Object object) {
    return includes(object) && placeOf(object).kind == Place.Kind.SINGLETON;
  }

  /** Whether a static final field of an application class holds it, whatever it is. */
  public boolean isInFinalField(Object object) {
    catchUp();
    return Holdings.finals().hold(object);
  }

  public List<StaticField> finalFieldsWith(Object object) {
    catchUp();
    return Holdings.finals().holding(object);
  }

  /** The counters and settings that the code of a class depends on. */
  public UsedFields usedBy(Class<?> type) {
    catchUp();
    return UsedFields.of(type);
  }

  private void catchUp() {
    if (!isCaughtUp) {
      isCaughtUp = true;
      Holdings.update();
    }
  }

  /** Null for an object that is neither. {@link #mayInclude} has said yes to its class. */
  public Place placeOf(Object object) {
    if (last == null || last.type != object.getClass()) {
      last = Candidates.of(object.getClass());
    }
    Candidates candidates = last;
    if (places != null && places.containsKey(object)) {
      return places.get(object);
    }
    Place inField = candidates.fieldHolding(object);
    if (inField == null && candidates.recipes.isEmpty()) {
      return placeInContainer(object, candidates);
    }
    if (places == null) {
      places = new IdentityHashMap<>(8);
    }
    // Constants may refer to each other in a ring, so this one counts as a constant meanwhile.
    places.put(object, inField);
    Place place = decide(object, candidates, inField);
    places.put(object, place);
    return place;
  }

  private Place decide(Object object, Candidates candidates, Place place) {
    for (Recipe recipe : candidates.recipes) {
      Recipe.Match match = StaticField.isInitialized(recipe.factory()) ? recipe.match(object) : null;
      if (match != null) {
        return new Place(match);
      }
    }
    if (place == null) {
      return placeInContainer(object, candidates);
    }
    if (place.kind == Place.Kind.VALUE) {
      return isValue(object) || Candidates.isSettableJdkValue(object.getClass()) ? place : null;
    }
    if (place.kind == Place.Kind.SINGLETON && place.field.isFinal) {
      // With no state of its own, or as one of a fixed set as in an enum, it is a constant.
      boolean isConstant = isValue(object) || Singletons.hasSiblings(place.field) && holdsOnlyValues(object);
      return isConstant ? new Place(Place.Kind.CONSTANT, place.field) : place;
    }
    return !candidates.needsOnlyValues(place) || holdsOnlyValues(object) ? place : null;
  }

  /** Reading a container takes as long as it is large, so all else is tried first. */
  private Place placeInContainer(Object object, Candidates candidates) {
    List<StaticContainer> containers = candidates.containers;
    if (containers.isEmpty()) {
      return null;
    }
    List<StaticContainer.Contents> read = contents == null ? null : contents.get(candidates);
    if (read == null) {
      if (!isValue(object)) {
        return null;
      }
      for (StaticContainer container : containers) {
        Place place = container.lookUp(object);
        if (place != null) {
          return place;
        }
      }
      read = read(candidates);
    }
    for (int i = 0; i < read.size(); i++) {
      Place place = read.get(i).placeOf(object);
      if (place != null) {
        return isValue(object) ? place : null;
      }
    }
    return null;
  }

  private List<StaticContainer.Contents> read(Candidates candidates) {
    List<StaticContainer.Contents> holding = new ArrayList<>(0);
    for (StaticContainer container : candidates.containers) {
      StaticContainer.Contents now = container.contents();
      if (now.types.contains(candidates.type)) {
        holding.add(now);
      }
    }
    if (contents == null) {
      contents = new IdentityHashMap<>(4);
    }
    contents.put(candidates, holding);
    return holding;
  }

  /** Whether an object cannot change, except within the constants and singletons that it holds. */
  public boolean isValue(Object object) {
    // A ClassValue only remembers what it can work out again.
    if (object == null || object.getClass() == Object.class || Values.isScalar(object.getClass())
        || object instanceof ClassValue) {
      return true;
    }
    if (object.getClass().isArray()) {
      return Array.getLength(object) == 0;
    }
    Values values = Values.of(object.getClass());
    boolean isWrapper =
        values.isReadOnlyCollection || object instanceof Optional || Classes.isLambda(object.getClass());
    if (values.isJdkValue || !isWrapper && !values.isFrozen()) {
      return values.isJdkValue;
    }
    if (areValues == null) {
      areValues = new IdentityHashMap<>(8);
      provisional = new ArrayList<>();
    }
    // In a ring of objects, each counts as a value until one of them turns out not to be.
    if (areValues.putIfAbsent(object, true) == null) {
      int mark = provisional.size();
      provisional.add(object);
      boolean isValue = holdsOnlyValues(object);
      while ((!isValue || mark == 0) && provisional.size() > mark) {
        Object decided = provisional.remove(provisional.size() - 1);
        if (!isValue) {
          areValues.remove(decided);
        }
      }
      areValues.put(object, isValue);
    }
    return areValues.get(object);
  }

  /** Whether an object has no state beyond its own fields: they hold only values, constants and singletons. */
  private boolean holdsOnlyValues(Object object) {
    Object[] parts = Values.partsOf(object);
    boolean result = parts != null && depth < MOST_DEPTH;
    depth++;
    try {
      for (int i = 0; result && i < parts.length; i++) {
        result = isValue(parts[i]) || includes(parts[i]);
      }
    } finally {
      depth--;
    }
    return result;
  }
}
