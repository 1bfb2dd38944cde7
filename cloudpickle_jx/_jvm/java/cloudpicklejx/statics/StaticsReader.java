package cloudpicklejx.statics;

import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** Decides, for one load, which classes and constants take the writer's state. */
public final class StaticsReader {
  private static volatile boolean isNewJvm;

  public final Turns turns = new Turns();

  // All are made on demand, as most loads need none.
  private Set<String> initializedByLoad;
  private Set<Class<?>> takingElements;
  /** The constants that are to be given state, with their fields. */
  private Map<Object, StaticField> takingState;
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

  /** Whether the class may take state from this load, if it has had none. */
  boolean isEligible(Class<?> type) {
    return isNewJvm || isInitializedByLoad(type);
  }

  /** Whether copies may take the vacant places in a class's containers. Once true, it stays so for the load. */
  boolean takesElementsOf(Class<?> type) {
    if (takingElements != null && takingElements.contains(type)) {
      return true;
    }
    if (!isEligible(type) || !turns.takeOrShare(type)) {
      return false;
    }
    if (takingElements == null) {
      takingElements = new HashSet<>();
    }
    return takingElements.add(type);
  }

  void offerState(Object constant, StaticField field) {
    if (takingState == null) {
      takingState = new IdentityHashMap<>();
    }
    takingState.put(constant, field);
    partsBeforeLoad(constant);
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

  /** If a constant is to be given the state in its record, its field, once. Otherwise null. */
  StaticField claimState(Object constant) {
    return takingState == null ? null : takingState.remove(constant);
  }

  LoadersElements elementsOf(Object container) {
    if (elements == null) {
      elements = new IdentityHashMap<>();
    }
    return elements.computeIfAbsent(container, LoadersElements::new);
  }

  private boolean isInitializedByLoad(Class<?> type) {
    return initializedByLoad != null && initializedByLoad.contains(type.getName());
  }
}
