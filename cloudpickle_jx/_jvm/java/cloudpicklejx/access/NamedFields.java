package cloudpicklejx.access;

import cloudpicklejx.LoadFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The instance fields of a JDK class and its superclasses, by name. */
public final class NamedFields {
  private static final ClassValue<NamedFields> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected NamedFields computeValue(Class<?> type) {
          return new NamedFields(type);
        }
      };

  private final Class<?> type;
  /** A list, because an inner class and its superclass each have a this$0. */
  private final Map<String, List<InstanceField>> fields = new TreeMap<>();

  private NamedFields(Class<?> type) {
    this.type = type;
    for (InstanceField field : InstanceField.allOf(type)) {
      fields.putIfAbsent(field.name, new ArrayList<>());
      fields.get(field.name).add(field);
    }
  }

  public static NamedFields of(Class<?> type) {
    return BY_CLASS.get(type);
  }

  /** What a static field of a JDK class holds. */
  public static Object constant(Class<?> owner, String name) {
    try {
      return Access.lookup().unreflectGetter(owner.getDeclaredField(name)).invoke();
    } catch (NoSuchFieldException e) {
      throw LoadFailure.changed(owner, "its constant " + name + " is gone");
    } catch (Throwable e) {
      throw Access.unchecked(e);
    }
  }

  public Set<String> names() {
    return fields.keySet();
  }

  public boolean has(String name) {
    return fields.containsKey(name);
  }

  public List<InstanceField> all(String name) {
    if (!has(name)) {
      throw LoadFailure.changed(type, "it has no field " + name);
    }
    return fields.get(name);
  }

  public InstanceField field(String name) {
    return all(name).get(0);
  }

  public Object get(Object owner, String name) {
    return field(name).get(owner);
  }

  public long bits(Object owner, String name) {
    return field(name).bits(owner);
  }

  public void set(Object owner, String name, Object value) {
    field(name).set(owner, value);
  }

  public void setBits(Object owner, String name, long bits) {
    field(name).setBits(owner, bits);
  }
}
