package cloudpicklejx.statics;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The static fields of the initialized application classes, sorted by how their contents can change. */
final class Holdings {
  /** Guards everything here, and whatever is derived from it. */
  static final Object LOCK = new Object();

  /** The fields that are not final, and may hold any one object. */
  static final List<StaticField> VARIABLES = new ArrayList<>();

  static final List<StaticContainer> CONTAINERS = new ArrayList<>();

  /** Grows whenever a class has been added. */
  static volatile int version = 1;

  /** The final fields, by the class of the object that each holds. */
  private static final Map<Class<?>, List<StaticField>> FINALS = new HashMap<>();

  /** The classes that are initialized, or are loaded and have no state of their own. */
  private static final Set<String> SEEN = ConcurrentHashMap.newKeySet();
  private static final LoadedClasses LOADED = new LoadedClasses(Holdings.class.getClassLoader().getParent());
  private static final Consumer<Class<?>> ADD = Holdings::add;
  private static final Consumer<Class<?>> NOTE = Holdings::note;

  private Holdings() {}

  static void update() {
    synchronized (LOCK) {
      LOADED.forEachNewlyInitialized(ADD, NOTE);
    }
  }

  static boolean hasSeen(String className) {
    return SEEN.contains(className);
  }

  static List<StaticField> finalsHolding(Class<?> type) {
    return FINALS.getOrDefault(type, List.of());
  }

  static List<StaticField> finalFieldsWith(Object object) {
    synchronized (LOCK) {
      return finalsHolding(object.getClass()).stream().filter(field -> field.get() == object)
          .collect(Collectors.toList());
    }
  }

  static List<StaticField> allFields() {
    synchronized (LOCK) {
      List<StaticField> fields = new ArrayList<>(VARIABLES);
      FINALS.values().forEach(fields::addAll);
      return fields;
    }
  }

  private static void add(Class<?> owner) {
    for (StaticField field : StaticField.declaredBy(owner)) {
      if (field.width != 0 || field.isFinal && field.get() == null) {
        continue;
      }
      if (field.isFinal) {
        FINALS.computeIfAbsent(field.get().getClass(), type -> new ArrayList<>()).add(field);
      } else {
        VARIABLES.add(field);
      }
      StaticContainer container = StaticContainer.in(field);
      if (container != null) {
        CONTAINERS.add(container);
      }
    }
    note(owner);
  }

  private static void note(Class<?> type) {
    SEEN.add(type.getName());
    version++;
  }
}
