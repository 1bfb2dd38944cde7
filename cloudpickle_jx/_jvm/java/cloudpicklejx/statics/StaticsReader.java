package cloudpicklejx.statics;

import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;

/** Decides, for one load, which classes and constants take the writer's state. */
public final class StaticsReader {
  /** The classes, and the fields of constants, that have had their one turn in a JVM that takes state. */
  private static final Set<Object> SERVED = ConcurrentHashMap.newKeySet();

  private static volatile boolean isNewJvm;

  public final StaticsLock lock = new StaticsLock();

  // All are made on demand, as most loads need none.
  private Set<String> initializedByLoad;
  private Set<Object> taking;
  private Map<Object, LoadersElements> elements;
  private Map<Object, Map<String, Object>> partsByConstant;

  /** Says that this JVM is a worker's or was started by a load, so that classes in use take state once. */
  public static void markNewJvm() {
    isNewJvm = true;
  }

  /** Those of the space-separated application classes that are not initialized, or not even found yet. */
  public static String uninitialized(Classes classes, String names) {
    StringJoiner found = new StringJoiner(" ");
    for (String name : names.split(" ")) {
      if (!name.isEmpty() && (!classes.has(name) || !isInUse(classes.find(name)))) {
        found.add(name);
      }
    }
    if (found.length() > 0) {
      Holdings.update();
    }
    return found.toString();
  }

  private static boolean isInUse(Class<?> type) {
    return Classes.isJdk(type) || StaticField.isInitialized(type);
  }

  /** Names classes that were not initialized when the load began, which may be well before its records are read. */
  public void expect(String uninitialized) {
    if (initializedByLoad == null) {
      initializedByLoad = new HashSet<>();
    }
    initializedByLoad.addAll(Arrays.asList(uninitialized.split(" ")));
  }

  void initialize(Class<?> type) {
    if (!StaticField.isInitialized(type)) {
      expect(type.getName());
      StaticField.initialize(type);
    }
  }

  /**
   * A class that the load initializes may borrow an object from one that is in use. {@link Holdings}
   * knows the latter, because it last looked as the load began.
   */
  boolean mayChange(Object object) {
    return isNewJvm || object == null
        || Holdings.finalFieldsWith(object).stream().allMatch(field -> isInitializedByLoad(field.owner));
  }

  /** Once true for a class, it stays so for the rest of the load. */
  boolean takesStateOf(Class<?> type) {
    if (isTurnOf(type, type)) {
      lock.keepForBatch();
      taking().add(type);
    }
    return taking != null && taking.contains(type);
  }

  void offerState(Object constant, StaticField field, boolean isMadeNow) {
    if (isTurnOf(field, field.owner) && mayChange(constant) || isMadeNow) {
      lock.keepForBatch();
      SERVED.add(field);
      taking().add(constant);
      partsBeforeLoad(constant);
    }
  }

  /** By name: what a constant's fields held before this load gave it any state. Empty for null. */
  Map<String, Object> partsBeforeLoad(Object constant) {
    if (partsByConstant == null) {
      partsByConstant = new IdentityHashMap<>();
    }
    Map<String, Object> parts = partsByConstant.get(constant);
    if (parts == null) {
      parts = new HashMap<>();
      for (InstanceField field : constant == null ? new InstanceField[0] : Values.of(constant.getClass()).fields) {
        if (field.width == 0) {
          parts.putIfAbsent(field.name, field.get(constant));
        }
      }
      partsByConstant.put(constant, parts);
    }
    return parts;
  }

  /** Whether a constant is to be given the state in its record. True once at most. */
  boolean claimState(Object constant) {
    return taking != null && taking.remove(constant);
  }

  LoadersElements elementsOf(Object container) {
    if (elements == null) {
      elements = new IdentityHashMap<>();
    }
    return elements.computeIfAbsent(container, LoadersElements::new);
  }

  private boolean isTurnOf(Object subject, Class<?> owner) {
    return (isNewJvm || isInitializedByLoad(owner)) && SERVED.add(subject);
  }

  private boolean isInitializedByLoad(Class<?> type) {
    return initializedByLoad != null && initializedByLoad.contains(type.getName());
  }

  private Set<Object> taking() {
    if (taking == null) {
      taking = Collections.newSetFromMap(new IdentityHashMap<>());
    }
    return taking;
  }
}
