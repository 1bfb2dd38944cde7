package cloudpicklejx.access;

import cloudpicklejx.LoadFailure;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** One instance field. An unbound slot is in the stream but has no field behind it. */
public final class InstanceField implements Comparable<InstanceField> {
  public final String name;
  public final String typeName;
  /** Bytes of a primitive; 0 for a reference. */
  public final int width;

  private final Field field;
  private final Class<?> type;
  private final long offset;

  public InstanceField(Field field) {
    this.field = field;
    name = field.getName();
    type = field.getType();
    typeName = type.getName();
    width = widthOf(typeName);
    offset = Access.offset(field);
  }

  public InstanceField(String name, String typeName) {
    this.name = name;
    this.typeName = typeName;
    width = widthOf(typeName);
    field = null;
    type = null;
    offset = -1;
  }

  /** The named field, or null if this JDK's class has none. */
  public static InstanceField find(Class<?> owner, String name) {
    try {
      return new InstanceField(owner.getDeclaredField(name));
    } catch (NoSuchFieldException e) {
      return null;
    }
  }

  public static List<InstanceField> declaredBy(Class<?> owner) {
    List<InstanceField> slots = new ArrayList<>();
    for (Field field : owner.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        slots.add(new InstanceField(field));
      }
    }
    slots.sort(null);
    return slots;
  }

  public static List<InstanceField> allOf(Class<?> type) {
    List<InstanceField> slots = new ArrayList<>();
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      slots.addAll(declaredBy(owner));
    }
    return slots;
  }

  public static boolean allFinal(Class<?> type) {
    for (InstanceField slot : allOf(type)) {
      if (!Modifier.isFinal(slot.field.getModifiers())) {
        return false;
      }
    }
    return true;
  }

  public static int widthOf(String typeName) {
    switch (typeName) {
      case "boolean": case "byte": return 1;
      case "char": case "short": return 2;
      case "int": case "float": return 4;
      case "long": case "double": return 8;
      default: return 0;
    }
  }

  public boolean isBound() {
    return field != null;
  }

  public Class<?> type() {
    return type;
  }

  public Object get(Object owner) {
    return isBound() ? Access.getReference(owner, offset) : null;
  }

  public void set(Object owner, Object value) {
    if (!isBound()) {
      return;
    }
    if (value != null && !type.isInstance(value)) {
      throw new LoadFailure(
          "field " + field.getDeclaringClass().getName() + "." + name + " is a " + typeName
              + " and cannot hold the " + value.getClass().getName() + " that was loaded for it");
    }
    Access.putReference(owner, offset, value);
  }

  public long bits(Object owner) {
    return isBound() ? Access.getBits(owner, offset, width) : 0;
  }

  public void setBits(Object owner, long bits) {
    if (isBound()) {
      Access.putBits(owner, offset, width, bits);
    }
  }

  public void copy(Object from, Object to) {
    if (width == 0) {
      set(to, get(from));
    } else {
      setBits(to, bits(from));
    }
  }

  @Override
  public int compareTo(InstanceField other) {
    return name.compareTo(other.name);
  }
}
