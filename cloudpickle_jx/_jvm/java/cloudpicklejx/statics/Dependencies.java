package cloudpicklejx.statics;

import cloudpicklejx.access.Classes;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The application classes whose static state the objects of one class depend on: the class and its supertypes,
 * and the classes whose static members or constructors their code uses, itself or through a few such calls.
 */
final class Dependencies {
  /** Enough for a factory's method that calls a constructor, which asks another class for an id. */
  private static final int MOST_CALLS = 2;

  private static final ClassValue<Dependencies> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Dependencies computeValue(Class<?> type) {
          return new Dependencies(type);
        }
      };

  /** The class and its supertypes, as far as they are the application's. */
  private final Set<Class<?>> own = new HashSet<>();

  private volatile int version;
  private volatile ClassState[] states = {};

  private Dependencies(Class<?> type) {
    if (type.isArray()) {
      own.addAll(of(type.getComponentType()).own);
    } else if (!Classes.isJdk(type) && !type.isSynthetic() && !Proxy.isProxyClass(type)) {
      own.add(type);
      for (Class<?> each : type.getInterfaces()) {
        own.addAll(of(each).own);
      }
      if (type.getSuperclass() != null) {
        own.addAll(of(type.getSuperclass()).own);
      }
    }
  }

  static Dependencies of(Class<?> type) {
    return BY_CLASS.get(type);
  }

  /** Of those that are initialized, the ones that have state. Usually there is none. */
  ClassState[] states() {
    int now = Holdings.version;
    if (version != now && !own.isEmpty()) {
      List<ClassState> ready = new ArrayList<>();
      for (Class<?> type : initialized()) {
        if (ClassState.of(type).isReady()) {
          ready.add(ClassState.of(type));
        }
      }
      states = ready.toArray(new ClassState[0]);
      version = now;
    }
    return states;
  }

  /** In the order of their names. */
  Collection<Class<?>> initialized() {
    Map<String, Class<?>> found = new TreeMap<>();
    for (Class<?> type : own) {
      addIfInitialized(type, found);
      Set<Uses> seen = new HashSet<>(Uses.in(type).values());
      List<Uses> level = new ArrayList<>(seen);
      for (int calls = 0; !level.isEmpty(); calls++) {
        List<Uses> called = new ArrayList<>();
        for (Uses uses : level) {
          follow(uses, type, found, calls < MOST_CALLS ? called : null);
        }
        level.clear();
        for (Uses uses : called) {
          if (uses != null && seen.add(uses)) {
            level.add(uses);
          }
        }
      }
    }
    return found.values();
  }

  /** @param called gets what the called methods use, unless it is null */
  private static void follow(Uses uses, Class<?> start, Map<String, Class<?>> found, List<Uses> called) {
    for (Map.Entry<String, Set<String>> use : uses.calls.entrySet()) {
      // Code names an inherited static member by the subclass.
      for (Class<?> owner = find(use.getKey(), start.getClassLoader());
          owner != null && !Classes.isJdk(owner);
          owner = owner.getSuperclass()) {
        addIfInitialized(owner, found);
        // The numbers deep inside another library, such as a logging one, tell how far it has set itself up.
        boolean isFollowed = called != null && owner.getProtectionDomain() == start.getProtectionDomain();
        for (String signature : isFollowed ? use.getValue() : Set.<String>of()) {
          called.add(Uses.in(owner).get(signature));
        }
      }
    }
  }

  private static void addIfInitialized(Class<?> type, Map<String, Class<?>> found) {
    if (!found.containsKey(type.getName()) && StaticField.isInitialized(type)) {
      found.put(type.getName(), type);
    }
  }

  /** Null for a class that has not been in use, which saves loading those that never will be. */
  private static Class<?> find(String name, ClassLoader loader) {
    try {
      return Holdings.hasSeen(name) ? Class.forName(name, false, loader) : null;
    } catch (ClassNotFoundException e) {
      // The class of that name belongs to a loader which this code cannot see.
      return null;
    }
  }
}
