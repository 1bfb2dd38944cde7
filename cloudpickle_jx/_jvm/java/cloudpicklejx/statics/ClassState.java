package cloudpicklejx.statics;

import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import java.lang.ref.Reference;
import java.lang.reflect.Modifier;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Stream;

/** The static fields of one application class, sorted into those that travel and those that stay behind. */
final class ClassState {
  private static final ClassValue<ClassState> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected ClassState computeValue(Class<?> type) {
          return new ClassState(type);
        }
      };

  private static final ClassValue<Boolean> IS_STORE =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return Stream.of(
                  Collection.class, Map.class, Object[].class, Buffer.class, BitSet.class, Reference.class,
                  AtomicReference.class, AtomicIntegerArray.class, AtomicLongArray.class, AtomicReferenceArray.class,
                  Appendable.class, AutoCloseable.class, Thread.class, Executor.class, Process.class, Timer.class)
              .anyMatch(store -> store.isAssignableFrom(type));
        }
      };

  final Class<?> type;

  /** Null until the class is seen to be initialized, because its final fields take part in the sorting. */
  private volatile Sorted sorted;

  static final class Sorted {
    /** Numbers and counters, which may describe a cache. */
    final List<StaticField> numbers = new ArrayList<>();
    /** Enums and random generators. */
    final List<StaticField> others = new ArrayList<>();
    /** The fields of constants that have numbers, enums, counters or generators, with those. */
    final Map<StaticField, InstanceField[]> tunable = new LinkedHashMap<>();
    /**
     * Arrays and collections. Each is a lookup table or a cache, and only comparing it with the loader's tells which.
     */
    final List<StaticField> containers = new ArrayList<>();
    /** The rest, any of which may hold a cache or a handle. */
    final List<StaticField> references = new ArrayList<>();

    boolean hasNativeMethods;
  }

  private ClassState(Class<?> type) {
    this.type = type;
  }

  static ClassState of(Class<?> type) {
    return BY_CLASS.get(type);
  }

  /** Whether the class is initialized and has fields that may travel. */
  boolean isReady() {
    Sorted fields = sorted();
    return fields != null && fields.numbers.size() + fields.others.size() + fields.tunable.size() > 0;
  }

  boolean isTunable(StaticField field) {
    return sorted() != null && sorted.tunable.containsKey(field);
  }

  Sorted sorted() {
    if (sorted == null && StaticField.isInitialized(type)) {
      sorted = sort();
    }
    return sorted;
  }

  private Sorted sort() {
    Sorted fields = new Sorted();
    for (StaticField field : StaticField.declaredBy(type)) {
      Object fixed = field.isFinal && field.width == 0 ? field.get() : null;
      Class<?> held = fixed == null ? field.type : fixed.getClass();
      if (FlatState.isCounter(held) || !field.isFinal && FlatState.isSetting(held) && !held.isEnum()) {
        fields.numbers.add(field);
      } else if (FlatState.isGenerator(held) || !field.isFinal && held.isEnum()) {
        fields.others.add(field);
      } else if (held.isArray() || StaticContainer.isContainer(held)) {
        fields.containers.add(field);
      } else if (field.width == 0) {
        if (!Values.isScalar(held)) {
          fields.references.add(field);
        }
        InstanceField[] settings = fixed != null || held == type ? settingsOf(Values.of(held)) : new InstanceField[0];
        if (settings.length > 0 && (field.isFinal || Singletons.isSingleton(field, type))) {
          fields.tunable.put(field, settings);
        }
      }
    }
    try {
      fields.hasNativeMethods =
          !fields.numbers.isEmpty()
              && Arrays.stream(type.getDeclaredMethods()).anyMatch(method -> Modifier.isNative(method.getModifiers()));
    } catch (LinkageError e) {
      // A method names an optional library that is absent, and then reflection shows none of them.
    }
    return fields;
  }

  private static InstanceField[] settingsOf(Values values) {
    List<InstanceField> settings = new ArrayList<>();
    for (int i = 0; i < values.fields.length; i++) {
      Class<?> held = values.fields[i].type();
      boolean canChange = FlatState.isTool(held) || !values.isFinal(i) && FlatState.isSetting(held);
      if (canChange && !values.isTransient(i) && !values.isCachedHash(i)) {
        settings.add(values.fields[i]);
      }
    }
    return settings.toArray(new InstanceField[0]);
  }

  /** What keeps the class's numbers behind, such as the name of a cache; null if they travel. */
  String cacheOrHandle(ConstantFinder finder) {
    if (sorted.hasNativeMethods) {
      return "native code";
    }
    for (StaticField field : sorted.references) {
      if (isCacheOrHandle(field, finder)) {
        return "its class's " + field.name;
      }
    }
    for (StaticField field : sorted.containers) {
      if (!ContainerDigest.covers(field.get())) {
        return "its class's " + field.name;
      }
    }
    return null;
  }

  boolean isCacheOrHandle(StaticField field, ConstantFinder finder) {
    Object held = field.get();
    if (held == null) {
      return IS_STORE.get(field.type);
    }
    if (held == System.out || held == System.err || field.isFinal && finder.isValue(held)) {
      return false;
    }
    Class<?> kind = held.getClass();
    if (IS_STORE.get(kind) || Classes.isJdk(kind)) {
      return IS_STORE.get(kind);
    }
    boolean isLogger = field.type.getName().endsWith("Logger") || field.type.getName().endsWith("Log");
    // A counter beside Game.latest counts games, and does not describe that one.
    return !type.isInstance(held) && !isLogger && !finder.holdsOnlySimpleState(held);
  }
}
