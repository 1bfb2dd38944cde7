package cloudpicklejx.access;

import cloudpicklejx.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What copy_without has said about one class, itself or through its superclasses.
 *
 * <p>An object is copied as if those fields held null, or zero. Python is then told of each copy.
 */
public final class LeftOut {
  /** Field names by class name, because a class may join the class path after the call that names it. */
  private static final Map<String, List<String>> DECLARED = new ConcurrentHashMap<>();
  private static volatile Cache byClass = new Cache();

  /** Empty if the user has only asked to be told of each copy. */
  public final List<InstanceField> fields = new ArrayList<>();
  /** The classes of the hierarchy that copy_without was called for, from the top down. */
  public final List<String> declaredFor = new ArrayList<>();

  private static final class Cache extends ClassValue<LeftOut> {
    @Override
    protected LeftOut computeValue(Class<?> type) {
      LeftOut leftOut = new LeftOut();
      for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
        List<String> names = DECLARED.get(owner.getName());
        if (names != null) {
          leftOut.add(owner, names);
        }
      }
      return leftOut.declaredFor.isEmpty() ? null : leftOut;
    }
  }

  private LeftOut() {}

  /** Replaces what was said about this class. Null withdraws it. Returns whether that is a change. */
  public static boolean declare(String className, String[] fieldNames) {
    List<String> names = fieldNames == null ? null : List.of(fieldNames);
    if (Objects.equals(names, names == null ? DECLARED.remove(className) : DECLARED.put(className, names))) {
      return false;
    }
    byClass = new Cache();
    return true;
  }

  public static boolean isInUse() {
    return !DECLARED.isEmpty();
  }

  /** Null for a class that is copied whole, as most are. */
  public static LeftOut of(Class<?> type) {
    return isInUse() ? byClass.get(type) : null;
  }

  public static LeftOut ofObject(Object object) {
    return object == null ? null : of(object.getClass());
  }

  private void add(Class<?> owner, List<String> names) {
    declaredFor.add(0, owner.getName());
    for (String name : names) {
      int before = fields.size();
      // A subclass may hide a field with one of the same name, and the user has no way to name the other.
      InstanceField.allOf(owner).stream().filter(field -> field.name.equals(name)).forEach(fields::add);
      if (fields.size() == before) {
        throw new Refusal("copy_without names a field that " + owner.getName() + " does not have: " + name);
      }
    }
  }

  public boolean covers(InstanceField field) {
    return fields.stream().anyMatch(each -> each.name.equals(field.name) && each.declarer() == field.declarer());
  }

  /** A shallow copy without the fields. Writing it in the object's place keeps them from the class's hooks too. */
  public Object strip(Object object) {
    Object stripped = InstanceField.shallowCopy(object);
    for (InstanceField field : fields) {
      if (field.width == 0) {
        field.set(stripped, null);
      } else {
        field.setBits(stripped, 0);
      }
    }
    return stripped;
  }
}
