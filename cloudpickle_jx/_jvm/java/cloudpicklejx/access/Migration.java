package cloudpicklejx.access;

import cloudpicklejx.LoadFailure;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** What migrate has said about one class: how the layouts in old streams map to today's. */
public final class Migration {
  /** Today's class for one that has been removed. Null is its only value. */
  public static final Class<?> REMOVED = Void.class;

  private static final Map<String, Migration> BY_CLASS = new ConcurrentHashMap<>();
  /** From the former name of a class or a package to today's. */
  private static final Map<String, String> FORMER_NAMES = new ConcurrentHashMap<>();

  /** From the former name of a field or a constant to today's. */
  public final Map<String, String> renamed = new HashMap<>();
  /** By field: its value, or a Supplier of one for each object. */
  public final Map<String, Object> added = new HashMap<>();
  public final Set<String> dropped = new HashSet<>();

  /** Puts this in force for the class or package of that name. */
  public void declareFor(String name, String[] formerNames) {
    BY_CLASS.put(name, this);
    for (String former : formerNames) {
      FORMER_NAMES.put(former, name);
    }
  }

  /** Null if migrate has not been called for this very class. */
  public static Migration of(Class<?> type) {
    return BY_CLASS.get(type.getName());
  }

  /** Today's name for a field or a constant that the class no longer has, or the same name. */
  public static String presentMember(Class<?> owner, String stored) {
    Migration migration = of(owner);
    return migration == null ? stored : migration.renamed.getOrDefault(stored, stored);
  }

  /** Today's name for a class that a stream names. A class's nested classes and arrays move with it. */
  public static String presentName(String stored) {
    if (FORMER_NAMES.isEmpty()) {
      return stored;
    }
    if (stored.startsWith("[") && stored.endsWith(";")) {
      int element = stored.indexOf('L') + 1;
      return stored.substring(0, element) + presentName(stored.substring(element, stored.length() - 1)) + ";";
    }
    for (int end = stored.length(); end > 0; end = endOfEnclosingName(stored, end)) {
      String present = FORMER_NAMES.get(stored.substring(0, end));
      if (REMOVED.getName().equals(present)) {
        return present;
      }
      if (present != null && Classes.lookUp(present + stored.substring(end)) != null) {
        return present + stored.substring(end);
      }
    }
    return stored;
  }

  private static int endOfEnclosingName(String name, int end) {
    return Math.max(name.lastIndexOf('$', end - 1), name.lastIndexOf('.', end - 1));
  }

  /** Gives a field of a new object the value that was named for it. */
  public void supply(InstanceField field, Object owner) {
    Object value = valueFor(field);
    if (field.width == 0) {
      field.set(owner, value);
    } else {
      field.setBits(owner, Primitives.bitsOf(value));
    }
  }

  /** Python has one type for integers and one for fractions, and names an enum constant or a char by a string. */
  public Object valueFor(InstanceField field) {
    Object given = added.get(field.name);
    Object value = given instanceof Supplier ? ((Supplier<?>) given).get() : given;
    Class<?> type = Primitives.boxOf(field.type());
    if (value instanceof Number && !type.isInstance(value)) {
      value = Primitives.convert((Number) value, type);
    } else if (value instanceof String && type == Character.class && ((String) value).length() == 1) {
      value = ((String) value).charAt(0);
    } else if (value instanceof String && type.isEnum()) {
      for (Object constant : type.getEnumConstants()) {
        value = ((Enum<?>) constant).name().equals(value) ? constant : value;
      }
    }
    if (given == null ? field.width != 0 : !type.isInstance(value)) {
      throw new LoadFailure(
          "the field " + field.name + " of " + field.declarer().getName() + " is of type " + field.type().getTypeName()
              + ", and cannot hold the value that migrate adds");
    }
    return value;
  }
}
