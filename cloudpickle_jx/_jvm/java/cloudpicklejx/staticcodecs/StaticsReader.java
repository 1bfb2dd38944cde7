package cloudpicklejx.staticcodecs;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.Classes;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.StaticObjects;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** What one load knows of this JVM's static state, and what it has to tell the user. */
public final class StaticsReader {
  /** By each singleton's field that a load has given state to: that load's own token. */
  private static final Map<Object, Object> GIVEN_STATE = new ConcurrentHashMap<>();
  private static final Set<String> WARNED_OF = ConcurrentHashMap.newKeySet();

  /** By the node of an object as a {@link StaticState} has it: its node as the graph has it, or 0. */
  final Map<Integer, Integer> laterNodes = new HashMap<>();
  /** By a singleton's field: which of its parts the rest of the graph holds. */
  final Map<StaticField, PreambleCodec.Kind> sharing = new HashMap<>();
  /** The fields whose singletons have taken the place of loaded copies. */
  final Set<StaticField> standingIn = new HashSet<>();
  final Map<Object, LoadersElements> elements = new IdentityHashMap<>(1);

  private final Object token = new Object();
  /** The classes that this load has initialized, and the fields of the lazy singletons that it has had made. */
  private final Set<String> newNames = new HashSet<>();
  private final Set<StaticField> taken = new HashSet<>();
  private final Map<Integer, StaticField> takenByNode = new HashMap<>();
  private Map<String, String> warnings = new TreeMap<>();

  /** Those of the space-separated application classes that are not initialized, or not even found yet. */
  public static String uninitialized(Classes classes, String names) {
    StringJoiner found = new StringJoiner(" ");
    for (String name : names.isEmpty() ? new String[0] : names.split(" ")) {
      Class<?> type = classes.has(name) ? classes.find(name) : null;
      if (type == null || !Jdk.owns(type) && !StaticField.isInitialized(type)) {
        found.add(type == null ? name : type.getName());
      }
    }
    return found.toString();
  }

  /** Names classes that were not initialized when the load began, which may be well before its records are read. */
  public void expect(String uninitialized) {
    newNames.addAll(Arrays.asList(uninitialized.split(" ")));
  }

  /** Whether it was this load that initialized a class, so that the program has not used it yet. */
  public boolean isNew(Class<?> type) {
    return newNames.contains(type.getName());
  }

  /** Whether it was this load that made the singleton in a field. */
  public boolean isNew(StaticField field) {
    return newNames.contains(field.toString());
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
    taken.add(field);
    if (node != 0 && (field.isFinal || !takenByNode.containsKey(node))) {
      takenByNode.put(node, field);
    }
    // Another library's pickler may have written the state after the objects that depend on it.
    warnings.remove(field.toString());
  }

  /** Whether the stream has a state that is to set this field, and until its restore() nothing else does. */
  boolean isTaken(StaticField field) {
    return taken.contains(field);
  }

  /**
   * What Python gets for a node. A final field cannot be pointed at a loaded object, so the graph is pointed at the
   * field's. That is done later for Java's references, and cannot be for Python's.
   */
  public Object forPython(int node, Object loaded) {
    StaticField field = takenByNode.isEmpty() ? null : takenByNode.get(node);
    return field != null && StaticObjects.fit(loaded, field.get()) && keepsItsObject(field) ? field.get() : loaded;
  }

  /** Whether restoring a loaded state changes the object that the field has in this JVM, and not the field. */
  boolean keepsItsObject(StaticField field) {
    return field.isFinal || new StaticObjects().isSingleton(field.get()) && takenByNode.containsValue(field);
  }

  /** @param fault goes after the field's name */
  public void warn(StaticField field, String fault) {
    if (!isTaken(field) && !WARNED_OF.contains(field.toString())) {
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
    warnings = new TreeMap<>();
    return found;
  }

  public static void noteWarned(String field) {
    WARNED_OF.add(field);
  }
}
