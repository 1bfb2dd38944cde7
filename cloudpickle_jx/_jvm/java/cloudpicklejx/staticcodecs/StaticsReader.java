package cloudpicklejx.staticcodecs;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.Classes;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.statics.StaticField;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;

/** What one load knows of this JVM's static state, and what it has to tell the user. */
public final class StaticsReader {
  /** By each singleton's field that a load has given state to: that load's own token. */
  private static final Map<Object, Object> GIVEN_STATE = new ConcurrentHashMap<>();

  private static final Set<String> WARNED_OF = ConcurrentHashMap.newKeySet();

  // Collections that are empty until first needed, as most loads need none.
  private Set<String> newClasses = Set.of();
  /** The fields that a {@link StaticState} in the stream has. */
  private Set<StaticField> taken = Set.of();
  /** By node: the final field among those that held its object. */
  private Map<Integer, StaticField> finalFields = Map.of();
  /** By the node of an object's earlier self: its own. */
  private Map<Integer, Integer> changed = Map.of();

  private Map<String, String> warnings = Map.of();
  private Map<Object, LoadersElements> elements;
  private Object token;

  /** Those of the space-separated application classes that are not initialized, or not even found yet. */
  public static String uninitialized(Classes classes, String names) {
    StringJoiner found = new StringJoiner(" ");
    for (String name : names.split(" ")) {
      Class<?> type = !name.isEmpty() && classes.has(name) ? classes.find(name) : null;
      if (!name.isEmpty() && (type == null || !Jdk.owns(type) && !StaticField.isInitialized(type))) {
        found.add(type == null ? name : type.getName());
      }
    }
    return found.toString();
  }

  /** Names classes that were not initialized when the load began, which may be well before its records are read. */
  public void expect(String uninitialized) {
    newClasses = newClasses.isEmpty() ? new HashSet<>() : newClasses;
    newClasses.addAll(Arrays.asList(uninitialized.split(" ")));
  }

  /** Whether it was this load that initialized a class, so that the program has not used it yet. */
  public boolean isNew(Class<?> type) {
    return newClasses.contains(type.getName());
  }

  /** Whether it was this load that had the lazy singleton in a field made. */
  public boolean isNew(StaticField field) {
    return newClasses.contains(field.toString());
  }

  public void initialize(Class<?> type) {
    if (!StaticField.isInitialized(type)) {
      expect(type.getName());
      StaticField.initialize(type);
    }
  }

  /** Called for each type of a stream, before anything can initialize its class in another order. */
  public void initializeSuperclasses(String typeName, Classes classes) {
    if (!typeName.startsWith("#")) {
      StaticField.initialize(classes.find(typeName).getSuperclass());
    }
  }

  /** Whether this load may give state to a subject, such as a singleton's field. Only the first to ask may. */
  public boolean claim(Object subject) {
    token = token == null ? new Object() : token;
    GIVEN_STATE.putIfAbsent(subject, token);
    return GIVEN_STATE.get(subject) == token;
  }

  /** Reads a class's name and a field's, and initializes the class. Null if this JVM has no such field. */
  StaticField findField(RecordReader in) {
    String owner = in.readString();
    String name = in.readString();
    StaticField field = in.classes.has(owner) ? StaticField.find(in.classes.find(owner), name) : null;
    if (field != null) {
      initialize(field.owner);
    }
    return field;
  }

  void noteTaken(StaticField field, int node) {
    if (field != null) {
      taken = taken.isEmpty() ? new HashSet<>() : taken;
      taken.add(field);
      if (hasWarnings()) {
        // Another library's pickler may have written the state after the objects that depend on it.
        warnings.remove(field.toString());
      }
      if (node != 0 && field.isFinal) {
        finalFields = finalFields.isEmpty() ? new HashMap<>() : finalFields;
        finalFields.put(node, field);
      }
    }
  }

  /** Whether the stream has a state that is to set this field, and until its restore() nothing else does. */
  boolean isTaken(StaticField field) {
    return taken.contains(field);
  }

  void noteChanged(int earlierNode, int node) {
    if (earlierNode != 0 && node != 0) {
      changed = changed.isEmpty() ? new HashMap<>() : changed;
      changed.put(earlierNode, node);
    }
  }

  Map<Integer, Integer> changedNodes() {
    return changed;
  }

  /**
   * What Python gets for a node. A final field cannot be pointed at a loaded object, so the graph is pointed at the
   * field's. That is done later for Java's references, and cannot be for Python's.
   */
  public Object forPython(int node, Object loaded) {
    StaticField field = finalFields.isEmpty() ? null : finalFields.get(node);
    return field != null && Image.fits(loaded, field.get()) ? field.get() : loaded;
  }

  LoadersElements elementsOf(Object container) {
    if (elements == null) {
      elements = new IdentityHashMap<>();
    }
    return elements.computeIfAbsent(container, LoadersElements::new);
  }

  /** @param fault goes after the field's name */
  public void warn(StaticField field, String fault) {
    if (!isTaken(field) && !WARNED_OF.contains(field.toString())) {
      warnings = warnings.isEmpty() ? new LinkedHashMap<>() : warnings;
      warnings.put(field.toString(), field + " " + fault + ". To bring it along, dump " + cureFor(field.owner)
          + " with the graph, and call its restore() after the load");
    }
  }

  public static String cureFor(Class<?> owner) {
    return "cloudpickle_jx.statics(\"" + owner.getName() + "\")";
  }

  public boolean hasWarnings() {
    return !warnings.isEmpty();
  }

  /** By field. Each comes again in later loads until {@link #noteWarned} is called. */
  public Map<String, String> takeWarnings() {
    Map<String, String> found = warnings;
    warnings = Map.of();
    return found;
  }

  public static void noteWarned(String field) {
    WARNED_OF.add(field);
  }
}
