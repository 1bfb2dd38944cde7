package cloudpicklejx.explain;

import cloudpicklejx.Jdk;
import cloudpicklejx.staticcodecs.Reach;
import cloudpicklejx.staticcodecs.Scope;
import cloudpicklejx.staticcodecs.StaticState;
import cloudpicklejx.staticcodecs.StaticsReader;
import cloudpicklejx.statics.Elements;
import cloudpicklejx.statics.Holdings;
import cloudpicklejx.statics.Place;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.StaticObjects;
import cloudpicklejx.statics.UsedFields;
import cloudpicklejx.statics.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;

/** Tells how the copy of a written graph will stand to static state. */
final class StaticFindings {
  /** How far the search from a static field goes, in steps and in objects. */
  private static final int MOST_DEPTH = 4;

  private static final int MOST_OBJECTS = 1 << 20;

  private final StaticObjects known = new StaticObjects();
  private final Map<Object, Integer> copied;
  private final Map<Object, Integer> named;
  /** The fields that a statics(...) in the graph has. */
  private final Set<StaticField> taken = new HashSet<>();

  private final List<Finding> findings = new ArrayList<>();

  /** The maps give the node of each object that was copied, and of each constant, singleton and static state. */
  StaticFindings(Map<Object, Integer> copied, Map<Object, Integer> named) {
    this.copied = copied;
    this.named = named;
    for (Object each : named.keySet()) {
      if (each instanceof StaticState) {
        taken.addAll(((StaticState) each).fields());
      }
    }
  }

  List<Finding> find(Collection<Class<?>> classesInGraph) {
    findShared();
    Set<StaticField> explained = new HashSet<>(taken);
    named.entrySet().stream().sorted(Map.Entry.comparingByValue())
        .forEach(entry -> reportNamed(entry.getKey(), entry.getValue(), explained));
    Set<StaticField> fields = new TreeSet<>(Comparator.comparing(StaticField::toString));
    Set<StaticField> countedUp = new HashSet<>();
    Set<StaticField> settings = new HashSet<>();
    for (Class<?> type : classesInGraph) {
      UsedFields used = known.usedBy(type);
      countedUp.addAll(used.countedUp);
      settings.addAll(used.settings);
      fields.addAll(used.read);
      for (Class<?> each : Holdings.applicationTypesOf(type)) {
        fields.addAll(StaticField.isInitialized(each) ? Arrays.asList(StaticField.declaredBy(each)) : List.of());
      }
    }
    for (StaticField field : fields) {
      boolean isCounter = countedUp.contains(field) && !UsedFields.mayIndex(field);
      if (!isCounter && !explained.contains(field) && Scope.canChange(field, known)) {
        String reason = countedUp.contains(field)
            ? "a count that may describe a static array or collection, so a load warns where it is lower"
            : settings.contains(field) ? "a setting, so a load warns where it is different" : "the loader has its own";
        findings.add(new Finding("static", 0, field.toString(), reason + withCure(field)));
      }
    }
    return findings;
  }

  private void reportNamed(Object object, int node, Set<StaticField> explained) {
    Place place = known.includes(object) ? known.placeOf(object) : null;
    StaticField field = object instanceof Enum
        ? StaticField.find(((Enum<?>) object).getDeclaringClass(), ((Enum<?>) object).name())
        : place == null ? null : place.field;
    if (field == null || Jdk.owns(field.owner) || field.get() != object || !explained.add(field)) {
      return;
    }
    if (place != null && place.kind == Place.Kind.SINGLETON) {
      String reason = "a singleton, so a loader whose own has another state gets a copy and a warning";
      findings.add(new Finding("static", node, field.toString(), reason + withCure(field)));
    } else if (Scope.hasState(object, known)) {
      String reason = "a constant, so it goes by name, and its fields are the loader's own";
      findings.add(new Finding("static", node, field.toString(), reason + withCure(field)));
    }
  }

  private static String withCure(StaticField field) {
    return ": " + StaticsReader.cureFor(field.owner);
  }

  /** The copied objects that a static field holds, itself or within a few steps. */
  private void findShared() {
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    // By object: the field that it was reached from. All fields advance together, so the nearest is named.
    List<Map.Entry<Object, StaticField>> level = new ArrayList<>();
    Holdings.classes().stream().flatMap(type -> Arrays.stream(StaticField.declaredBy(type)))
        .filter(field -> field.width == 0 && !taken.contains(field))
        .sorted(Comparator.comparing(StaticField::toString))
        .forEach(field -> addNew(field.get(), field, seen, level));
    for (int depth = 0, first = 0; depth <= MOST_DEPTH; depth++) {
      for (int end = level.size(); first < end; first++) {
        Object object = level.get(first).getKey();
        StaticField field = level.get(first).getValue();
        Integer node = copied.get(object);
        if (named.containsKey(object) && !(object instanceof Enum)) {
          continue;
        }
        if (node == null) {
          Arrays.stream(partsOf(object)).forEach(part -> addNew(part, field, seen, level));
        } else if (!known.isValue(object) || depth <= 1 && !Jdk.owns(object.getClass())) {
          String reason = "it is also held " + (depth == 0 ? "by " : "within ") + field;
          findings.add(new Finding("shared", node, object.getClass().getTypeName(), reason));
        }
      }
    }
  }

  private static void addNew(
      Object object, StaticField field, Set<Object> seen, List<Map.Entry<Object, StaticField>> level) {
    if (Reach.isData(object) && seen.size() < MOST_OBJECTS && seen.add(object)) {
      level.add(Map.entry(object, field));
    }
  }

  private static Object[] partsOf(Object object) {
    try {
      if (object instanceof AtomicReference) {
        return new Object[] {((AtomicReference<?>) object).get()};
      }
      Object[] parts = Elements.areReadable(object) ? Elements.of(object) : Values.partsOf(object);
      return parts == null ? new Object[0] : parts;
    } catch (RuntimeException e) {
      // Another thread is changing it, or it cannot list its elements.
      return new Object[0];
    }
  }
}
