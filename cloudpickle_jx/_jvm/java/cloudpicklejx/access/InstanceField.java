package cloudpicklejx.access;

import cloudpicklejx.LoadFailure;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** One instance field. An unbound one is named in a stream, but this JVM's class does not have it. */
public class InstanceField implements Comparable<InstanceField> {
  private static final ClassValue<List<InstanceField>> ALL =
      new ClassValue<>() {
        @Override
        protected List<InstanceField> computeValue(Class<?> type) {
          List<InstanceField> fields = new ArrayList<>();
          for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            fields.addAll(declaredBy(owner));
          }
          return List.copyOf(fields);
        }
      };

  public final String name;
  public final String typeName;
  /** Bytes of a primitive; 0 for a reference. */
  public final int width;
  /** Where it lies in an object, for {@link Access}. */
  public final long offset;
  /** Null for an unbound one. */
  public final Field field;

  private final Class<?> type;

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
    List<InstanceField> fields = new ArrayList<>();
    for (Field field : owner.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        fields.add(new InstanceField(field));
      }
    }
    fields.sort(null);
    return fields;
  }

  /** Inherited ones too. The list is shared, and cannot be changed. */
  public static List<InstanceField> allOf(Class<?> type) {
    return ALL.get(type);
  }

  /** A new object of the same class whose fields hold the same. No constructor runs. */
  public static Object shallowCopy(Object original) {
    return shallowCopy(original, original.getClass());
  }

  /** The same for a related class, as far as the two have the same fields. */
  public static Object shallowCopy(Object original, Class<?> type) {
    Object copy = Access.allocate(type);
    for (InstanceField field : allOf(type)) {
      if (field.declarer().isInstance(original)) {
        field.copy(original, copy);
      }
    }
    return copy;
  }

  public static boolean allFinal(Class<?> type) {
    for (InstanceField each : allOf(type)) {
      if (!Modifier.isFinal(each.field.getModifiers())) {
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

  public boolean isTransient() {
    return isBound() && Modifier.isTransient(field.getModifiers());
  }

  /** Whether the field's value, read from {@code owner}, is the same object or the same bits as in {@code other}. */
  public boolean isSameIn(Object owner, Object other) {
    return width == 0 ? get(owner) == get(other) : bits(owner) == bits(other);
  }

  public Class<?> declarer() {
    return field.getDeclaringClass();
  }

  public Class<?> type() {
    return type;
  }

  public Object get(Object owner) {
    return isBound() ? Access.getReference(owner, offset) : null;
  }

  /** The value of a field of any type. */
  public Object boxed(Object owner) {
    return width == 0 ? get(owner) : Primitives.valueOf(bits(owner), typeName);
  }

  public void set(Object owner, Object value) {
    if (!isBound()) {
      return;
    }
    if (value != null && value.getClass() != type && !type.isInstance(value)) {
      throw misfit(value);
    }
    Access.putReference(owner, offset, value);
  }

  private LoadFailure misfit(Object value) {
    return new LoadFailure(
        "field " + declarer().getName() + "." + name + " is a " + typeName + " and cannot hold the "
            + value.getClass().getName() + " that was loaded for it");
  }

  public long bits(Object owner) {
    return isBound() ? Access.getBits(owner, offset, width) : 0;
  }

  /** The bits that the field gets for those in a stream. */
  public long bitsFrom(long stored) {
    return stored;
  }

  /** The same for a reference. */
  public Object valueFrom(Object stored) {
    return stored;
  }

  public void setBits(Object owner, long bits) {
    if (isBound()) {
      Access.putBits(owner, offset, width, bits);
    }
  }

  public void copy(Object from, Object to) {
    if (width == 0) {
      Access.putReference(to, offset, Access.getReference(from, offset));
    } else {
      setBits(to, bits(from));
    }
  }

  @Override
  public int compareTo(InstanceField other) {
    return name.compareTo(other.name);
  }
}
