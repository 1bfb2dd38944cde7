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
import java.util.Date;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** The static fields that may make an object of one class a constant or a singleton. */
final class Candidates {
  private static final ClassValue<Candidates> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Candidates computeValue(Class<?> type) {
          return new Candidates(type);
        }
      };

  /** What the class alone says of an object of its own in a final field. */
  private enum Role {
    NEVER_CONSTANT,
    /** It has no state, and only its identity counts. */
    MARKER,
    /** The JDK defines what it holds. */
    VALUE,
    /** An application class, whose structure and fields decide. */
    OPEN
  }

  final Class<?> type;
  final List<Recipe> recipes;
  private final Role role;

  // These are replaced, never changed, so that threads need no lock.
  private volatile int version;
  private volatile boolean isInFinalFields;
  private volatile List<StaticField> variables = List.of();
  volatile List<StaticContainer> containers = List.of();

  private Candidates(Class<?> type) {
    this.type = type;
    recipes = Recipe.covering(type);
    role = roleOf(type);
  }

  static Candidates of(Class<?> type) {
    return BY_CLASS.get(type);
  }

  private static Role roleOf(Class<?> type) {
    Values values = Values.of(type);
    if (type == Object.class || type.isArray() || Classes.isLambda(type)
        || ClassValue.class.isAssignableFrom(type) || type == ReentrantLock.class
        || type == ReentrantReadWriteLock.class) {
      return Role.MARKER;
    }
    if (Enum.class.isAssignableFrom(type) || type == Class.class || type == Boolean.class || type == Character.class
        || Proxy.isProxyClass(type) || ThreadLocal.class.isAssignableFrom(type)) {
      return Role.NEVER_CONSTANT;
    }
    if (values.isJdkValue || Values.isScalar(type) || values.isReadOnlyCollection || isSettableJdkValue(type)) {
      return Role.VALUE;
    }
    return !Jdk.owns(type) ? Role.OPEN : isJdkToken(type) ? Role.MARKER : Role.NEVER_CONSTANT;
  }

  /** These have setters, so they count only in a final field of their own, where they are not meant to change. */
  static boolean isSettableJdkValue(Class<?> type) {
    return type == Date.class || type.getName().equals("java.awt.Point") || type.getName().equals("java.awt.Dimension");
  }

  /** A Serializable JDK class that is immutable, and has no readResolve to find its own constants with. */
  private static boolean isJdkToken(Class<?> type) {
    return Serializable.class.isAssignableFrom(type)
        && InstanceField.allFinal(type)
        && InstanceField.allOf(type).stream().allMatch(field -> field.width != 0 || Values.isScalar(field.type()))
        && Access.hook(type, "writeReplace") == null
        && Access.hook(type, "readResolve") == null;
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
    if (!isInFinalFields && Holdings.finals().holdAny(type)) {
      // A library that keeps BigDecimal.ZERO or List.of() in a field of its own must not get into a stream by that.
      if (Jdk.owns(type) && !type.isArray() && !Values.isScalar(type)) {
        Holdings.addJdkConstants(Classes.topLevel(type));
      }
      isInFinalFields = true;
    }
    if (role == Role.OPEN) {
      List<StaticField> admitting = new ArrayList<>();
      for (StaticField field : Holdings.variablesFor(type)) {
        if (field.type.isAssignableFrom(type)) {
          admitting.add(field);
        }
      }
      variables = admitting;
    }
    if (role == Role.OPEN || type == Object.class || Values.of(type).isJdkValue) {
      List<StaticContainer> admitting = new ArrayList<>();
      for (StaticContainer container : Holdings.containersFor(type)) {
        if (container.keepsConstantsOf(type)) {
          admitting.add(container);
        }
      }
      // The first use of a lambda costs a new JVM a millisecond, and most classes have nothing to sort.
      if (admitting.size() > 1) {
        admitting.sort((left, right) -> preferred(left.field, right.field));
      }
      containers = admitting;
    }
  }

  /** The field, final or set only once, that holds an object. Whether it holds only values is yet to be checked. */
  Place fieldHolding(Object object) {
    Place found = isInFinalFields && Holdings.finals().hold(object) ? placeInFinalField(object) : null;
    for (int i = 0; i < variables.size(); i++) {
      Place place = variables.get(i).get() == object ? placeInVariable(variables.get(i)) : null;
      if (place != null && (found == null || place.kind == Place.Kind.SINGLETON)) {
        return place;
      }
    }
    return found;
  }

  boolean needsOnlyValues(Place place) {
    return place.kind == Place.Kind.CONSTANT && role == Role.OPEN;
  }

  private Place placeInFinalField(Object object) {
    if (type == String.class && new String((String) object).intern() == object) {
      return Place.LITERAL;
    }
    if (type.isArray() && Array.getLength(object) > 0 || isCachedBox(object)) {
      return null;
    }
    List<StaticField> fields = Holdings.finals().holding(object);
    if (fields.size() > 1) {
      fields.sort(this::preferred);
    }
    for (StaticField field : fields) {
      if (role == Role.OPEN && Singletons.isSingleton(field, type)) {
        return new Place(Place.Kind.SINGLETON, field);
      }
    }
    StaticField field = fields.get(0);
    if (Jdk.owns(field.owner) && !(field.isPublic && Modifier.isPublic(type.getModifiers()))) {
      return null;
    }
    return new Place(role == Role.VALUE ? Place.Kind.VALUE : Place.Kind.CONSTANT, field);
  }

  /** Null if the field only keeps track of an object. */
  private Place placeInVariable(StaticField field) {
    if (Singletons.isSingleton(field, type)) {
      return new Place(Place.Kind.SINGLETON, field);
    }
    // Many a constant just lacks the word "final".
    return Assignments.of(field.owner).setOnlyOnce(field) && Values.of(type).isFrozen()
        ? new Place(Place.Kind.VALUE, field) : null;
  }

  private static boolean isCachedBox(Object object) {
    boolean isWhole =
        object instanceof Integer || object instanceof Long || object instanceof Short || object instanceof Byte;
    return isWhole && ((Number) object).byteValue() == ((Number) object).longValue();
  }

  /**
   * Orders the fields that hold one object. A load needs the first one's class, and initializes it. So that is best a
   * class of the object's own library, and one by which a program would come to the object.
   */
  private int preferred(StaticField left, StaticField right) {
    int order = Integer.compare(rank(left), rank(right));
    return order != 0 ? order : left.toString().compareTo(right.toString());
  }

  private int rank(StaticField field) {
    boolean isNear = Jdk.owns(field.owner) || field.owner.isAssignableFrom(type)
        || field.owner.getPackageName().equals(type.getPackageName());
    boolean isOpen = field.isPublic && Modifier.isPublic(field.owner.getModifiers());
    boolean isAtHome = field.owner.isAssignableFrom(type) || type.getName().startsWith(field.owner.getName() + "$");
    return (isNear ? 0 : 4) + (isAtHome ? 0 : 2) + (isOpen ? 0 : 1);
  }
}
