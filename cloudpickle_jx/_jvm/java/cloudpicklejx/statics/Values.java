package cloudpicklejx.statics;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.ScalarCodec;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** What a class alone tells about its objects: whether they can change, and when two are alike. */
final class Values {
  private static final Set<String> JDK_VALUES =
      Set.of(
          "java.awt.BasicStroke",
          "java.awt.Color",
          "java.awt.Font",
          "java.io.File",
          "java.math.BigDecimal",
          "java.math.BigInteger",
          "java.math.MathContext",
          "java.net.URI",
          "java.util.Currency",
          "java.util.Locale",
          "java.util.OptionalDouble",
          "java.util.OptionalInt",
          "java.util.OptionalLong",
          "java.util.UUID",
          "java.util.regex.Pattern");

  private static final Pattern IMMUTABLE_COLLECTION =
      Pattern.compile(
          "java\\.util\\.(ImmutableCollections\\$|Collections\\$(Empty|Singleton|Copies)).*"
              + "|com\\.google\\.common\\.collect\\.(Regular|Singleton|JdkBacked)?Immutable\\w*");

  private static final Pattern CACHED_HASH = Pattern.compile("(?i)_?(cached)?hash(code|value)?_?");

  private static final ClassValue<Values> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Values computeValue(Class<?> type) {
          return new Values(type);
        }
      };

  /** Equal objects of it are interchangeable, and what they hold is no concern of ours. */
  final boolean isJdkValue;
  /** It holds a fixed list of elements, or shows one that cannot be changed through it. */
  final boolean isReadOnlyCollection;
  /** Whether {@link #fields} are all the state that it has. False for the JDK's classes. */
  final boolean isPlain;
  /** Plain, with final fields only. */
  final boolean isFrozen;
  /** The instance fields that application classes declare, from the class itself upwards. */
  final InstanceField[] fields;

  /** These two go by position in {@link #fields}. */
  private final int[] modifiers;

  private final BitSet cachedHashes = new BitSet();
  private final boolean isImmutableCollection;
  private final boolean isSerializable;

  private Values(Class<?> type) {
    String name = type.getName();
    boolean isContainer = !type.isArray() && StaticContainer.isContainer(type);
    boolean isTime =
        type.getPackageName().equals("java.time") && !type.isArray() && !Throwable.class.isAssignableFrom(type);
    boolean isName = Path.class.isAssignableFrom(type) || Charset.class.isAssignableFrom(type);
    isJdkValue = JDK_VALUES.contains(name) || Classes.isJdk(type) && (isTime || isName);
    isImmutableCollection = isContainer && IMMUTABLE_COLLECTION.matcher(name).matches();
    isReadOnlyCollection =
        isImmutableCollection || isContainer && name.startsWith("java.util.Collections$Unmodifiable");
    isSerializable = Serializable.class.isAssignableFrom(type);
    List<Field> declared = new ArrayList<>();
    boolean plain = !type.isArray() && !Classes.isJdk(type);
    try {
      for (Class<?> owner = type; plain && owner != null && !isStatelessBase(owner); owner = owner.getSuperclass()) {
        for (Field field : owner.getDeclaredFields()) {
          if (!Modifier.isStatic(field.getModifiers())) {
            plain &= !Classes.isJdk(owner);
            if (!Classes.isJdk(owner)) {
              declared.add(field);
            }
          }
        }
      }
    } catch (LinkageError e) {
      plain = false;
    }
    // Reflection hides the fields of class loaders.
    isPlain = plain && !ClassLoader.class.isAssignableFrom(type);
    fields = new InstanceField[declared.size()];
    modifiers = new int[fields.length];
    boolean frozen = isPlain;
    for (int i = 0; i < fields.length; i++) {
      fields[i] = new InstanceField(declared.get(i));
      modifiers[i] = declared.get(i).getModifiers();
      cachedHashes.set(i, fields[i].type() == int.class && CACHED_HASH.matcher(fields[i].name).matches());
      frozen &= isFinal(i) || isCachedHash(i);
    }
    isFrozen = frozen;
  }

  static Values of(Class<?> type) {
    return BY_CLASS.get(type);
  }

  /** Strings, boxed primitives, enums and classes. */
  static boolean isScalar(Class<?> type) {
    return type == String.class || Enum.class.isAssignableFrom(type) || ScalarCodec.covers(type) || type == Class.class;
  }

  static boolean isImmutableCollection(Class<?> type) {
    return of(type).isImmutableCollection;
  }

  /** Such a number may come from an identity hash code, and is then valid in one JVM only. */
  boolean isCachedHash(int field) {
    return cachedHashes.get(field);
  }

  boolean isFinal(int field) {
    return Modifier.isFinal(modifiers[field]);
  }

  /** Whether the class's own contract keeps the field out of streams. */
  boolean isTransient(int field) {
    return isSerializable && Modifier.isTransient(modifiers[field]);
  }

  /** A new object with the same fields. It is no constant, so it is written like any other. */
  static Object twinOf(Object object) {
    Object twin = Access.allocate(object.getClass());
    copyFields(object, twin);
    return twin;
  }

  static void copyFields(Object from, Object to) {
    for (InstanceField field : InstanceField.allOf(from.getClass())) {
      field.copy(from, to);
    }
  }

  /** These only name the object, cache views of it or count its changes. */
  private static boolean isStatelessBase(Class<?> owner) {
    return owner == Enum.class || owner == AbstractList.class || owner == AbstractMap.class;
  }
}
