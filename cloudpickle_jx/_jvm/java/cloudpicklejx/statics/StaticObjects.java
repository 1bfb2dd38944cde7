package cloudpicklejx.statics;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.recipes.Recipe;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** Tells which objects are constants or singletons. It remembers its answers, so each dump or copy makes its own. */
public final class StaticObjects {
  /** Bounds the Java stack. An object whose parts are nested deeper is copied. */
  private static final int MOST_DEPTH = 200;

  private final Map<Object, Place> places = new IdentityHashMap<>(2);
  private final Map<Object, Boolean> areValues = new IdentityHashMap<>(2);
  /** The objects that were found to be values while another was still being looked at. */
  private final List<Object> provisional = new ArrayList<>();
  private final Map<Candidates, List<Holder.Contents>> contents = new IdentityHashMap<>(2);
  private Candidates last;
  private int depth;

  public StaticObjects() {
    Holdings.update();
  }

  /** False for most classes: none of their objects is a constant or a singleton, enum constants aside. */
  public boolean mayInclude(Class<?> type) {
    return Candidates.of(type).areAny();
  }

  /** Whether it is a constant or a singleton. */
  public boolean includes(Object object) {
    return kindOf(object) != null;
  }

  public boolean isSingleton(Object object) {
    return kindOf(object) == Place.Kind.SINGLETON;
  }

  /** Null for an object that is neither. */
  public Place.Kind kindOf(Object object) {
    Place place = object != null && mayInclude(object.getClass()) ? placeOf(object) : null;
    return place == null ? null : place.kind;
  }

  /** Whether a static final field of an application class holds it, whatever it is; or it is a string literal. */
  public boolean isInFinalField(Object object) {
    return Holdings.finalFieldsWith(object) != null;
  }

  /** Null for an object that is neither. {@link #mayInclude} has said yes to its class. */
  public Place placeOf(Object object) {
    last = last != null && last.type == object.getClass() ? last : Candidates.of(object.getClass());
    Candidates candidates = last;
    if (!places.isEmpty() && places.containsKey(object)) {
      return places.get(object);
    }
    Place inField = candidates.fieldHolding(object);
    if (inField == null && candidates.recipes.isEmpty()) {
      return placeInContainer(object, candidates);
    }
    // Constants may refer to each other in a ring, so this one counts as a constant meanwhile.
    places.put(object, inField);
    places.put(object, decide(object, candidates, inField));
    return places.get(object);
  }

  private Place decide(Object object, Candidates candidates, Place inField) {
    for (Recipe recipe : candidates.recipes) {
      if (StaticField.isInitialized(recipe.factory) && recipe.returns(object)) {
        Place place = new Place(Place.Kind.RECIPE, null);
        place.recipe = recipe;
        return place;
      }
    }
    if (inField == null) {
      return placeInContainer(object, candidates);
    }
    switch (inField.kind) {
      case VALUE:
        return isValue(object) || Candidates.SETTABLE_JDK_VALUES.contains(candidates.type.getName()) ? inField : null;
      case SINGLETON:
        // With no state of its own, or as one of a fixed set as in an enum, it is a constant.
        return inField.field.isFinal && (isValue(object) || Singletons.hasSiblings(inField.field) && holdsOnlyValues(object))
            ? new Place(Place.Kind.CONSTANT, inField.field) : inField;
      default:
        return candidates.role != Candidates.Role.APPLICATION || holdsOnlyValues(object) ? inField : null;
    }
  }

  /** Reading a container takes as long as it is large, so all else is tried first. */
  private Place placeInContainer(Object object, Candidates candidates) {
    List<Holder> containers = candidates.containers;
    if (containers.isEmpty() || !contents.containsKey(candidates) && !isValue(object)) {
      return null;
    }
    if (!contents.containsKey(candidates)) {
      for (Holder container : containers) {
        Place place = container.lookUp(object);
        if (place != null) {
          return place;
        }
      }
      List<Holder.Contents> read = new ArrayList<>();
      containers.forEach(container -> read.add(container.contents()));
      read.removeIf(each -> !each.types.contains(candidates.type));
      contents.put(candidates, read);
    }
    for (Holder.Contents each : contents.get(candidates)) {
      Place place = each.placeOf(object);
      if (place != null) {
        return isValue(object) ? place : null;
      }
    }
    return null;
  }

  /** Whether an object cannot change, except within the constants and singletons that it holds. */
  public boolean isValue(Object object) {
    // A ClassValue only remembers what it can work out again.
    if (object == null || Values.isScalar(object.getClass()) || object instanceof ClassValue) {
      return true;
    }
    Values values = Values.of(object.getClass());
    if (!values.isReadOnlyCollection && !values.isFrozen()) {
      return values.isJdkValue || object.getClass().isArray() && Array.getLength(object) == 0;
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
    for (int i = 0; result && i < parts.length; i++) {
      result = isValue(parts[i]) || includes(parts[i]);
    }
    depth--;
    return result;
  }

  /**
   * Maps one object to another of its class, and each of its fixed parts to the other's. Those are the objects with
   * state that it keeps for good: in fields that only constructors set, or in immutable collections, at any depth.
   */
  public void pairFixedParts(Object first, Object second, Map<Object, Object> pairs) {
    List<Object> work = new ArrayList<>(fit(first, second) ? List.of(first, second) : List.of());
    for (int next = 0; next < work.size(); next += 2) {
      Object left = work.get(next);
      Object right = work.get(next + 1);
      Values values = Values.of(left.getClass());
      if (pairs.putIfAbsent(left, right) != null || Jdk.owns(left.getClass()) && !values.isPlain && !values.isReadOnlyCollection) {
        continue;
      }
      for (InstanceField field : InstanceField.allOf(left.getClass())) {
        Object part = field.width == 0 && Values.isFixed(field) ? field.get(left) : null;
        if (addIfPart(part, part == null ? null : field.get(right), work) && values.isImmutableCollection && part instanceof Object[]) {
          for (int i = 0; i < ((Object[]) part).length; i++) {
            addIfPart(((Object[]) part)[i], ((Object[]) field.get(right))[i], work);
          }
        }
      }
    }
  }

  private boolean addIfPart(Object left, Object right, List<Object> work) {
    // A bare Object is a lock.
    return fit(left, right) && (left.getClass() == Object.class || !isValue(left) && !isValue(right))
        && !includes(left) && !includes(right) && Collections.addAll(work, left, right);
  }

  /** Whether two objects have the same class, and the same length if they are arrays. */
  public static boolean fit(Object one, Object other) {
    return one != null && other != null && one.getClass() == other.getClass()
        && (!one.getClass().isArray() || Array.getLength(one) == Array.getLength(other));
  }
}
