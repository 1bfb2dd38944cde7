package cloudpicklejx.statics;

import cloudpicklejx.Jdk;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The static fields of the initialized application classes, filed by what they may hold.
 *
 * <p>Each class is looked at once, so that a dump has to look only at the fields which concern its own classes.
 */
public final class Holdings {
  /** Grows whenever classes have been added. */
  static volatile int version = 1;

  private static final InitializedClasses WATCHED = new InitializedClasses(Holdings.class.getClassLoader().getParent());
  private static final Map<String, Class<?>> BY_NAME = new ConcurrentHashMap<>();
  private static final FinalFields FINALS = new FinalFields();
  /**
   * The fields that are not final, and the containers. Each is filed under the class that it declares for its
   * objects. One that declares only Object or an interface of the JDK's is filed under its owner's package name.
   */
  private static final Map<Object, List<StaticField>> VARIABLES = new HashMap<>();

  private static final Map<Object, List<StaticContainer>> CONTAINERS = new HashMap<>();

  private Holdings() {}

  /** Catches up with the classes that have been initialized since the last call. */
  static synchronized void update() {
    List<Class<?>> added = WATCHED.takeNew();
    if (!added.isEmpty()) {
      for (Class<?> owner : added) {
        add(owner);
      }
      version++;
    }
  }

  /** The initialized application classes. */
  public static List<Class<?>> classes() {
    update();
    return new ArrayList<>(BY_NAME.values());
  }

  /** Null unless an application class of that name was initialized at the last update. It loads no class. */
  static Class<?> classNamed(String name) {
    return BY_NAME.get(name);
  }

  static FinalFields finals() {
    return FINALS;
  }

  /** Has the constants that a class of the JDK's declares itself count too. */
  static synchronized void addJdkConstants(Class<?> owner) {
    for (StaticField field : StaticField.declaredBy(owner)) {
      if (field.isFinal && field.width == 0 && field.get() != null) {
        FINALS.add(field);
      }
    }
  }

  static List<StaticField> variablesFor(Class<?> type) {
    return filedFor(type, VARIABLES);
  }

  static List<StaticContainer> containersFor(Class<?> type) {
    return filedFor(type, CONTAINERS);
  }

  private static synchronized <T> List<T> filedFor(Class<?> type, Map<Object, List<T>> files) {
    Set<T> found = new LinkedHashSet<>(files.getOrDefault(type, List.of()));
    for (Class<?> each : applicationTypesOf(type)) {
      found.addAll(files.getOrDefault(each, List.of()));
    }
    found.addAll(files.getOrDefault(type.getPackageName(), List.of()));
    return new ArrayList<>(found);
  }

  /** A class and its supertypes, as far as they are the application's. */
  public static Set<Class<?>> applicationTypesOf(Class<?> type) {
    Set<Class<?>> types = new LinkedHashSet<>();
    if (type != null && !Jdk.owns(type)) {
      types.add(type);
      types.addAll(applicationTypesOf(type.getSuperclass()));
      for (Class<?> each : type.getInterfaces()) {
        types.addAll(applicationTypesOf(each));
      }
    }
    return types;
  }

  private static void add(Class<?> owner) {
    BY_NAME.put(owner.getName(), owner);
    for (StaticField field : StaticField.declaredBy(owner)) {
      if (field.width != 0 || field.isFinal && field.get() == null) {
        continue;
      }
      if (field.isFinal) {
        FINALS.add(field);
      } else {
        file(field, Jdk.owns(field.type) ? owner.getPackageName() : field.type, VARIABLES);
      }
      StaticContainer container = new StaticContainer(field);
      for (Object heading : container.headings()) {
        file(container, heading, CONTAINERS);
      }
    }
  }

  private static <T> void file(T entry, Object heading, Map<Object, List<T>> files) {
    if (!files.containsKey(heading)) {
      files.put(heading, new ArrayList<>(2));
    }
    files.get(heading).add(entry);
  }
}
