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

  private static final Set<String> INITIALIZED = ConcurrentHashMap.newKeySet();
  private static final LoadedClasses LOADED = new LoadedClasses(Holdings.class.getClassLoader().getParent());
  private static final Consumer<Class<?>> ADD = Holdings::add;

  private Holdings() {}

  static void update() {
    synchronized (LOCK) {
      LOADED.forEachNewlyInitialized(ADD);
    }
  }

  static boolean hasSeen(String className) {
    return INITIALIZED.contains(className);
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
      if (StaticContainer.isContainer(field.isFinal ? field.get().getClass() : field.type)) {
        CONTAINERS.add(new StaticContainer(field));
      }
    }
    INITIALIZED.add(owner.getName());
    version++;
  }
}
