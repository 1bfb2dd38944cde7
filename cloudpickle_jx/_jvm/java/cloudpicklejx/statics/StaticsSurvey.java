package cloudpicklejx.statics;

import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;

/** Tells how the copy of a written graph will stand to static state. */
public final class StaticsSurvey {
  /** How far the search from a static field goes, in steps and in objects. */
  private static final int MOST_DEPTH = 4;

  private static final int MOST_OBJECTS = 1 << 20;

  public interface Report {
    /** @param node the object concerned, or 0 for a class */
    void add(int node, String subject, String reason);
  }

  private final StaticsWriter writer;
  private final ConstantFinder finder;
  private final Classes classes;
  private final Map<Object, Integer> copied;
  private final Map<Object, Integer> constants;

  /** The maps give the node of each object that was copied, and of each that went as a constant. */
  public StaticsSurvey(
      StaticsWriter writer, Classes classes, Map<Object, Integer> copied, Map<Object, Integer> constants) {
    this.writer = writer;
    this.finder = writer.finder;
    this.classes = classes;
    this.copied = copied;
    this.constants = constants;
  }

  /** The copied objects that a static field holds, itself or within a few steps. */
  public void findKnownTwins(Report report) {
    List<StaticField> fields = Holdings.allFields();
    fields.sort(Comparator.comparing(StaticField::toString));
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    // By object: the field that it was reached from. All fields advance together, so the nearest is named.
    List<Map.Entry<Object, StaticField>> level = new ArrayList<>();
    for (StaticField field : fields) {
      addNew(field.get(), field, seen, level);
    }
    for (int depth = 0; depth <= MOST_DEPTH; depth++) {
      List<Map.Entry<Object, StaticField>> next = new ArrayList<>();
      for (Map.Entry<Object, StaticField> entry : level) {
        Object object = entry.getKey();
        Integer node = copied.get(object);
        if (node != null && (!finder.isValue(object) || depth <= 1 && !Classes.isJdk(object.getClass()))) {
          String reason = "it is also held " + (depth == 0 ? "by " : "within ") + entry.getValue();
          report.add(node, object.getClass().getTypeName(), reason);
        } else if (node == null && !constants.containsKey(object)) {
          for (Object part : partsOf(object)) {
            addNew(part, entry.getValue(), seen, next);
          }
        }
      }
      level = next;
    }
  }

  private static void addNew(
      Object object, StaticField field, Set<Object> seen, List<Map.Entry<Object, StaticField>> level) {
    if (object != null && (object instanceof Enum || !Values.isScalar(object.getClass())) && seen.size() < MOST_OBJECTS
        && seen.add(object)) {
      level.add(Map.entry(object, field));
    }
  }

  private static Object[] partsOf(Object object) {
    try {
      if (object instanceof AtomicReference) {
        return new Object[] {((AtomicReference<?>) object).get()};
      }
      Object[] parts =
          StaticContainer.isReadable(object) ? StaticContainer.itemsOf(object) : ConstantFinder.partsOf(object);
      return parts == null ? new Object[0] : parts;
    } catch (RuntimeException e) {
      // Another thread is changing it, or it cannot list its elements.
      return new Object[0];
    }
  }

  /** For the classes that the graph depends on, and for its singletons. */
  public void findStateLeftBehind(Collection<String> classNames, Report report) {
    Set<Class<?>> used = new TreeSet<>(Comparator.comparing(Class::getName));
    classNames.forEach(name -> used.addAll(Dependencies.of(classes.find(name)).initialized()));
    constants.keySet().forEach(constant -> used.addAll(Dependencies.of(constant.getClass()).initialized()));
    used.forEach(type -> reportFields(ClassState.of(type), report));
    constants.entrySet().stream().sorted(Map.Entry.comparingByValue())
        .forEach(entry -> reportSingleton(entry.getKey(), entry.getValue(), report));
  }

  private void reportFields(ClassState state, Report report) {
    ClassState.Sorted sorted = state.sorted();
    String cache = sorted.numbers.isEmpty() ? null : state.cacheOrHandle(finder);
    String compared =
        sorted.containers.stream().filter(field -> !field.isFinal || !finder.isValue(field.get()))
            .map(field -> field.name).collect(Collectors.joining(", "));
    for (StaticField field : StaticField.declaredBy(state.type)) {
      Object held = field.width == 0 ? field.get() : null;
      String reason = null;
      if (sorted.numbers.contains(field)) {
        reason = cache != null ? "it may describe " + cache + ", which stays behind"
            : compared.isEmpty() ? null : "it stays behind unless these hold the same in the loader's JVM: " + compared;
      } else if (sorted.others.contains(field)) {
        reason = FlatState.covers(held, 0) ? null : "it is a generator that holds more than numbers";
      } else if (field.width != 0 || held != null && Values.isScalar(held.getClass())) {
        reason = field.isFinal ? null : "flags and text may speak of one JVM or hold a secret";
      } else if (held != null && !constants.containsKey(held) && !(field.isFinal && held.getClass().isArray())
          && (!field.isFinal || held instanceof ThreadLocal || state.isCacheOrHandle(field, finder))) {
        reason = "the objects in static fields do not travel";
      }
      if (reason != null) {
        report.add(0, field.toString(), reason);
      }
    }
  }

  private void reportSingleton(Object constant, int node, Report report) {
    Place place = finder.mayBeConstant(constant.getClass()) ? finder.placeOf(constant) : null;
    boolean hasFields =
        place != null && EnumSet.of(Place.Kind.FINAL, Place.Kind.EAGER, Place.Kind.LAZY).contains(place.kind);
    if (hasFields && writer.stateOf(constant, place).staysBehind) {
      report.add(node, place.field.toString(), "a part of it cannot be copied, so the loader's own keeps its state");
    } else if (hasFields) {
      reportTransients(constant, node, report);
    }
  }

  private static void reportTransients(Object constant, int node, Report report) {
    Values values = Values.of(constant.getClass());
    for (int i = 0; values.isPlain && i < values.fields.length; i++) {
      InstanceField field = values.fields[i];
      boolean isSet = field.width == 0 ? field.get(constant) != null : field.bits(constant) != 0;
      if (isSet && values.isTransient(i) && !values.isCachedHash(i)
          && !TransientHooks.rebuilds(field, constant.getClass())) {
        String subject = field.declarer().getName() + "." + field.name;
        report.add(node, subject, "it is a constant's transient field, so the loader's own keeps its value");
      }
    }
  }
}
