package cloudpicklejx.objects;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.codec.Held;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * The fields in which a class keeps its hash, and how to work them out again.
 *
 * <p>Enum constants, classes and objects with no hashCode hash by identity, which differs in a copy or in another
 * JVM. A key that keeps a hash of one would not be found by an equal key made later. Only code that does nothing but
 * store and hash is run again.
 */
public final class CachedHash {
  private static final String HASH_CODE = "hashCode()I";
  /** How many objects behind a key are searched for one that hashes by identity. */
  private static final int SEARCHED = 64;
  private static final ClassValue<Boolean> HASHES_BY_IDENTITY =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          Class<?> hasher = Anatomy.hasherOf(type);
          return type == Class.class || hasher == Enum.class
              || hasher == Object.class && !Jdk.owns(type) && !type.isArray();
        }
      };

  private final List<InstanceField> cache;
  /** Null where hashCode itself fills the cache, when it finds it empty. */
  private final Constructor<?> constructor;
  private final List<InstanceField> arguments;

  private CachedHash(List<InstanceField> cache, Constructor<?> constructor, List<InstanceField> arguments) {
    this.cache = cache;
    this.constructor = constructor;
    this.arguments = arguments;
  }

  /** Null for a class that keeps no hash, or whose code does more to get it. */
  static CachedHash of(Class<?> type) {
    Class<?> hasher = Jdk.owns(type) ? Object.class : Anatomy.hasherOf(type);
    ClassFile file = Jdk.owns(hasher) || Anatomy.isRecord(type) ? null : ClassFile.of(hasher);
    HashingCode hashCode = file == null ? null : new HashingCode(file, HASH_CODE);
    if (hashCode == null || hashCode.doesMore) {
      return null;
    }
    if (hashCode.hashes) {
      List<InstanceField> cache = primitivesNamed(hasher, hashCode.assigned);
      return cache == null ? null : new CachedHash(cache, null, null);
    }
    return type == hasher && hashCode.read.size() == 1 ? filledAtOnce(type, file, hashCode.read) : null;
  }

  private static CachedHash filledAtOnce(Class<?> type, ClassFile file, Set<String> names) {
    List<InstanceField> cache = primitivesNamed(type, names);
    CachedHash found = null;
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      MethodType parameters = MethodType.methodType(void.class, constructor.getParameterTypes());
      HashingCode code = new HashingCode(file, "<init>" + parameters.toMethodDescriptorString());
      if (code.callsOtherConstructor) {
        continue;
      }
      List<InstanceField> arguments = argumentsOf(constructor, code);
      boolean onlyHashes = code.hashes && !code.doesMore && Collections.disjoint(code.stored.values(), names);
      // Of two constructors, there is no telling which made an object.
      if (found != null || cache == null || arguments == null || !onlyHashes || !constructor.trySetAccessible()) {
        return null;
      }
      found = new CachedHash(cache, constructor, arguments);
    }
    return found;
  }

  /** Null unless there are some, and the class declares them all as primitives. */
  private static List<InstanceField> primitivesNamed(Class<?> type, Set<String> names) {
    List<InstanceField> fields = InstanceField.declaredBy(type);
    fields.removeIf(field -> field.width == 0 || !names.contains(field.name));
    return !fields.isEmpty() && fields.size() == names.size() ? fields : null;
  }

  /** The field that holds each argument, or null if one is not kept as it was given. */
  private static List<InstanceField> argumentsOf(Constructor<?> constructor, HashingCode code) {
    List<InstanceField> arguments = new ArrayList<>();
    int variable = 1;
    for (Class<?> parameter : constructor.getParameterTypes()) {
      InstanceField field = InstanceField.find(constructor.getDeclaringClass(), code.stored.getOrDefault(variable, ""));
      if (field == null) {
        return null;
      }
      arguments.add(field);
      variable += parameter == long.class || parameter == double.class ? 2 : 1;
    }
    return arguments;
  }

  /** Whether the key's hash may differ in a copy, and is that of its present state and not of an earlier one. */
  boolean isRenewable(Object key) {
    // Hashing a key that has no hash yet could fill the caches of what it holds, and so change the original.
    boolean isHashed = cache.stream().anyMatch(field -> field.bits(key) != 0);
    Object twin = isHashed && holdsIdentity(key) ? hashedAgain(key) : null;
    return twin != null && cache.stream().allMatch(field -> field.isSameIn(key, twin));
  }

  /** An object with the key's state and an empty cache. */
  Object withoutHash(Object key) {
    Object twin = InstanceField.shallowCopy(key);
    cache.forEach(field -> field.setBits(twin, 0));
    return twin;
  }

  /** For a copy whose fields are set, and hash as they always will. */
  void renew(Object key) {
    Object twin = hashedAgain(key);
    for (int i = 0; twin != null && i < cache.size(); i++) {
      cache.get(i).copy(twin, key);
    }
  }

  /** An object with the key's state and a new hash, or null if that state is not one that its code takes. */
  private Object hashedAgain(Object key) {
    try {
      if (constructor != null) {
        Object[] values = new Object[arguments.size()];
        for (int i = 0; i < values.length; i++) {
          values[i] = arguments.get(i).boxed(key);
        }
        return constructor.newInstance(values);
      }
      Object twin = withoutHash(key);
      twin.hashCode();
      return twin;
    } catch (ReflectiveOperationException | RuntimeException | StackOverflowError e) {
      return null;
    }
  }

  /** Whether the key leads to an object that hashes by identity. */
  public static boolean holdsIdentity(Object key) {
    return Held.near(key, null, SEARCHED).stream().anyMatch(CachedHash::hashesByIdentity);
  }

  /** Of the JDK's objects, only enum constants and classes count: the others are mostly parts of collections. */
  static boolean hashesByIdentity(Object object) {
    return HASHES_BY_IDENTITY.get(object.getClass());
  }
}
