package cloudpicklejx.statics;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** What a class alone tells about its objects: whether they can change, and which fields say what they are. */
public final class Values {
  private static final Set<String> JDK_VALUES =
      Set.of(
          "java.awt.BasicStroke", "java.awt.Color", "java.awt.Font", "java.io.File", "java.math.BigDecimal",
          "java.math.BigInteger", "java.math.MathContext", "java.net.URI", "java.util.Currency", "java.util.Locale",
          "java.util.OptionalDouble", "java.util.OptionalInt", "java.util.OptionalLong", "java.util.UUID",
          "java.util.regex.Pattern");
  private static final Pattern IMMUTABLE_COLLECTION =
      Pattern.compile(
          "java\\.util\\.(ImmutableCollections\\$|Collections\\$(Empty|Singleton|Copies)).*"
              + "|com\\.google\\.common\\.collect\\.(Regular|Singleton|JdkBacked)?Immutable\\w*");
  private static final Set<Class<?>> SCALARS =
      Set.of(
          String.class, Class.class, Boolean.class, Character.class, Byte.class, Short.class, Integer.class,
          Long.class, Float.class, Double.class);
  /** Their fields only name the object, cache views of it or count its changes. */
  private static final Set<Class<?>> STATELESS_BASES = Set.of(Enum.class, AbstractList.class, AbstractMap.class);

  private static final ClassValue<Values> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Values computeValue(Class<?> type) {
          return new Values(type);
        }
      };

  /** Equal objects of it are interchangeable, and what they hold is no concern of ours. */
  public final boolean isJdkValue;
  public final boolean isImmutableCollection;
  /** It is immutable, or shows a collection that cannot be changed through it. */
  public final boolean isReadOnlyCollection;
  /** Whether {@link #fields} are all the state that it has. Of the JDK's classes, few are. */
  public final boolean isPlain;
  /** The instance fields, from the class itself upwards, but for those that it inherits from the JDK. */
  public final InstanceField[] fields;

  private final boolean isSerializable;
  // These two are worked out on demand, as that may take reading class files.
  private volatile Boolean isFrozen;
  private volatile List<InstanceField> compared;

  private Values(Class<?> type) {
    String name = type.getName();
    boolean isContainer = !type.isArray() && Elements.isContainer(type);
    boolean isTime = type.getPackageName().equals("java.time") && !type.isArray() && !Throwable.class.isAssignableFrom(type);
    boolean isName = Path.class.isAssignableFrom(type) || Charset.class.isAssignableFrom(type);
    isJdkValue = JDK_VALUES.contains(name) || Jdk.owns(type) && (isTime || isName);
    isImmutableCollection = isContainer && IMMUTABLE_COLLECTION.matcher(name).matches();
    isReadOnlyCollection = isImmutableCollection || isContainer && name.startsWith("java.util.Collections$Unmodifiable");
    isSerializable = Serializable.class.isAssignableFrom(type);
    List<InstanceField> own = new ArrayList<>();
    // Reflection hides the fields of class loaders.
    boolean plain = !type.isArray() && !Jdk.owns(type) && !ClassLoader.class.isAssignableFrom(type)
        || type == Object.class || type == Optional.class || Classes.isLambda(type);
    try {
      for (InstanceField field : plain ? InstanceField.allOf(type) : List.<InstanceField>of()) {
        if (field.declarer() == type || !Jdk.owns(field.declarer())) {
          own.add(field);
        } else {
          plain &= STATELESS_BASES.contains(field.declarer());
        }
      }
    } catch (LinkageError e) {
      // Reflection shows no field of a class that names an optional library which is absent.
      plain = false;
    }
    isPlain = plain;
    fields = own.toArray(new InstanceField[0]);
  }

  public static Values of(Class<?> type) {
    return BY_CLASS.get(type);
  }

  /** Strings, boxed primitives, enums and classes. */
  public static boolean isScalar(Class<?> type) {
    return SCALARS.contains(type) || Enum.class.isAssignableFrom(type);
  }

  /** Whether it is plain, and none of its fields can change. */
  public boolean isFrozen() {
    if (isFrozen == null) {
      boolean frozen = isPlain;
      for (int i = 0; frozen && i < fields.length; i++) {
        frozen = !canChange(fields[i]);
      }
      isFrozen = frozen;
    }
    return isFrozen;
  }

  /** False for a field that is final, is a cached hash, or is private and assigned by constructors alone. */
  public static boolean canChange(InstanceField field) {
    int modifiers = field.field.getModifiers();
    // A volatile field may be set through a handle, with no assignment to show it.
    boolean showsAll = Modifier.isPrivate(modifiers) && !Modifier.isVolatile(modifiers);
    return !(Modifier.isFinal(modifiers) || showsAll && isFixed(field) || isCachedHash(field));
  }

  /** Whether it is final, or its own class sets it in constructors alone. */
  public static boolean isFixed(InstanceField field) {
    return Modifier.isFinal(field.field.getModifiers())
        || !Jdk.owns(field.declarer()) && Assignments.setOnlyInConstructors(field);
  }

  /** Such a number may come from an identity hash code, and is then valid in one JVM only. */
  private static boolean isCachedHash(InstanceField field) {
    return field.type() == int.class && !isFixed(field) && Assignments.setOnlyInHashCode(field);
  }

  /** Whether the class's own contract keeps the field out of streams. */
  public boolean isTransient(InstanceField field) {
    return isSerializable && field.isTransient();
  }

  /** The fields in which two objects that are alike must agree. */
  public List<InstanceField> comparedFields() {
    if (compared == null) {
      List<InstanceField> found = new ArrayList<>();
      for (InstanceField field : fields) {
        if (!isTransient(field) && !isCachedHash(field)) {
          found.add(field);
        }
      }
      compared = found;
    }
    return compared;
  }

  /** The same for objects that are alike. */
  public static int hash(Object object) {
    Values values = of(object.getClass());
    int hash = values.isJdkValue && !(object instanceof Pattern) ? object.hashCode() : object.getClass().hashCode();
    for (InstanceField field : values.comparedFields()) {
      Object part = get(field, object);
      hash = 31 * hash + (part != null && isScalar(part.getClass()) ? part.hashCode() : 0);
    }
    return hash;
  }

  /** Groups objects by their {@link #hash}. */
  public static Map<Integer, List<Object>> byHash(Object[] objects) {
    Map<Integer, List<Object>> groups = new HashMap<>();
    for (Object each : objects) {
      if (each != null) {
        groups.computeIfAbsent(hash(each), hash -> new ArrayList<>(1)).add(each);
      }
    }
    return groups;
  }

  /** The object in a field, or a primitive's bits as a Long. */
  public static Object get(InstanceField field, Object object) {
    return field.width == 0 ? field.get(object) : (Object) field.bits(object);
  }

  /** What each of its {@link #fields} refers to, with null for a primitive. */
  static Object[] fieldsOf(Object object) {
    InstanceField[] fields = of(object.getClass()).fields;
    Object[] parts = new Object[fields.length];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = fields[i].width == 0 ? fields[i].get(object) : null;
    }
    return parts;
  }

  /** What an object refers to, or null where that is hidden in the JDK's fields. */
  public static Object[] partsOf(Object object) {
    Values values = of(object.getClass());
    return values.isReadOnlyCollection ? Elements.of(object) : values.isPlain ? fieldsOf(object) : null;
  }
}
