package cloudpicklejx.statics;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.recipes.Recipe;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * The static fields that may make an object of one class a constant or a singleton.
 *
 * <p>As a comparator, it orders the fields that hold one object. A load needs the first one's class, and initializes
 * it. So that is best a class of the object's own library, and one by which a program would come to the object.
 */
final class Candidates implements Comparator<StaticField> {
  /** These have setters, so they count only in a final field of their own, where they are not meant to change. */
  static final Set<String> SETTABLE_JDK_VALUES = Set.of("java.util.Date", "java.awt.Point", "java.awt.Dimension");

  private static final ClassValue<Candidates> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Candidates computeValue(Class<?> type) {
          return new Candidates(type);
        }
      };

  /** What the class alone says of an object of its own in a final field. */
  enum Role {
    NEVER_CONSTANT,
    /** It has no state, and only its identity counts. */
    MARKER,
    /** The JDK defines what it holds. */
    VALUE,
    /** An application class, whose structure and fields decide. */
    APPLICATION
  }

  final Class<?> type;
  final Role role;
  final List<Recipe> recipes;
  // These are replaced, never changed, so that threads need no lock.
  volatile List<Holder> containers = List.of();
  private volatile List<StaticField> variables = List.of();
  private volatile boolean isInFinalFields;
  private volatile int version;

  private Candidates(Class<?> type) {
    this.type = type;
    role = roleOf(type);
    recipes = Recipe.covering(type);
  }

  static Candidates of(Class<?> type) {
    return BY_CLASS.get(type);
  }

  private static Role roleOf(Class<?> type) {
    if (type == Object.class || type.isArray() || Classes.isLambda(type) || ClassValue.class.isAssignableFrom(type)
        || type.getName().startsWith("java.util.concurrent.locks.Reentrant") && !type.isMemberClass()) {
      return Role.MARKER;
    }
    if (Enum.class.isAssignableFrom(type) || type == Class.class || type == Boolean.class || type == Character.class
        || Proxy.isProxyClass(type) || ThreadLocal.class.isAssignableFrom(type)) {
      return Role.NEVER_CONSTANT;
    }
    if (Values.of(type).isJdkValue || Values.isScalar(type) || Values.of(type).isReadOnlyCollection
        || SETTABLE_JDK_VALUES.contains(type.getName())) {
      return Role.VALUE;
    }
    return !Jdk.owns(type) ? Role.APPLICATION : isJdkToken(type) ? Role.MARKER : Role.NEVER_CONSTANT;
  }

  /** A Serializable JDK class that is immutable, and has no readResolve to find its own constants with. */
  private static boolean isJdkToken(Class<?> type) {
    return Serializable.class.isAssignableFrom(type) && InstanceField.allFinal(type)
        && InstanceField.allOf(type).stream().allMatch(field -> field.width != 0 || Values.isScalar(field.type()))
        && Access.hook(type, "writeReplace") == null && Access.hook(type, "readResolve") == null;
  }

  /** Whether any object of the class may be a constant or a singleton now. */
  boolean areAny() {
    int now = Holdings.version;
    if (version != now && role != Role.NEVER_CONSTANT) {
      catchUp();
      version = now;
    }
    boolean any = isInFinalFields || !containers.isEmpty() || !recipes.isEmpty();
    for (int i = 0; !any && i < variables.size(); i++) {
      Object held = variables.get(i).get();
      any = held != null && held.getClass() == type && placeInVariable(variables.get(i)) != null;
    }
    return any;
  }

  private void catchUp() {
    if (!isInFinalFields && Holdings.TYPES_IN_FINALS.contains(type)) {
      // A library that keeps BigDecimal.ZERO or List.of() in a field of its own must not get into a stream by that.
      if (Jdk.owns(type) && !type.isArray() && !Values.isScalar(type)) {
        Holdings.addFinalsOf(Classes.topLevel(type));
      }
      isInFinalFields = true;
    }
    if (role == Role.APPLICATION || type == Object.class || Values.of(type).isJdkValue) {
      List<StaticField> newVariables = new ArrayList<>();
      List<Holder> newContainers = new ArrayList<>();
      for (Holder holder : Holdings.holdersFor(type)) {
        if (role == Role.APPLICATION && !holder.field.isFinal && holder.field.type.isAssignableFrom(type)) {
          newVariables.add(holder.field);
        } else if (holder.keepsConstantsOf(type)) {
          newContainers.add(holder);
        }
      }
      // The first use of a lambda costs a new JVM a millisecond, and most classes have nothing to sort.
      if (newContainers.size() > 1) {
        newContainers.sort((left, right) -> compare(left.field, right.field));
      }
      variables = newVariables;
      containers = newContainers;
    }
  }

  /** The field, final or set only once, that holds an object. Whether it holds only values is yet to be checked. */
  Place fieldHolding(Object object) {
    List<StaticField> finals = isInFinalFields ? Holdings.finalFieldsWith(object) : null;
    Place found = finals == null || finals.isEmpty() ? null : placeInFinalField(object, finals);
    for (int i = 0; i < variables.size(); i++) {
      Place place = variables.get(i).get() == object ? placeInVariable(variables.get(i)) : null;
      if (place != null && (found == null || place.kind == Place.Kind.SINGLETON)) {
        return place;
      }
    }
    return found;
  }

  private Place placeInFinalField(Object object, List<StaticField> fields) {
    boolean isWhole = object instanceof Integer || object instanceof Long || object instanceof Short || object instanceof Byte;
    boolean isCachedByJdk = isWhole && ((Number) object).byteValue() == ((Number) object).longValue();
    if (isCachedByJdk || type.isArray() && Array.getLength(object) > 0) {
      return null;
    }
    if (type == String.class && new String((String) object).intern() == object) {
      return new Place(Place.Kind.LITERAL, null);
    }
    fields.sort(this);
    for (StaticField field : fields) {
      if (role == Role.APPLICATION && Singletons.isSingleton(field, type)) {
        return new Place(Place.Kind.SINGLETON, field);
      }
    }
    StaticField field = fields.get(0);
    boolean isInternal = Jdk.owns(field.owner) && !Modifier.isPublic(field.modifiers & type.getModifiers());
    return isInternal ? null : new Place(role == Role.VALUE ? Place.Kind.VALUE : Place.Kind.CONSTANT, field);
  }

  /** Null if the field only keeps track of an object. */
  private Place placeInVariable(StaticField field) {
    if (Singletons.isSingleton(field, type)) {
      return new Place(Place.Kind.SINGLETON, field);
    }
    // Many a constant just lacks the word "final".
    return Assignments.setOnlyOnce(field) && Values.of(type).isFrozen() ? new Place(Place.Kind.VALUE, field) : null;
  }

  @Override
  public int compare(StaticField left, StaticField right) {
    return rank(left) != rank(right) ? rank(left) - rank(right) : left.toString().compareTo(right.toString());
  }

  private int rank(StaticField field) {
    boolean isOwn = field.owner.isAssignableFrom(type) || type.getName().startsWith(field.owner.getName() + "$");
    boolean isNear = isOwn || Jdk.owns(field.owner) || field.owner.getPackageName().equals(type.getPackageName());
    return (isNear ? 0 : 4) + (isOwn ? 0 : 2) + (Modifier.isPublic(field.modifiers & field.owner.getModifiers()) ? 0 : 1);
  }
}
