package cloudpicklejx.explain;

import cloudpicklejx.Jdk;
import cloudpicklejx.staticcodecs.Images;
import cloudpicklejx.staticcodecs.Reach;
import cloudpicklejx.staticcodecs.Scope;
import cloudpicklejx.staticcodecs.StaticState;
import cloudpicklejx.staticcodecs.StaticsReader;
import cloudpicklejx.statics.Holdings;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.StaticObjects;
import cloudpicklejx.statics.UsedFields;
import cloudpicklejx.write.Nodes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tells how the copy of a written graph will stand to static state. */
final class StaticFindings {
  /** How many objects the search from all static fields meets at most. */
  private static final int MOST_SEARCHED = 1 << 20;

  private final StaticObjects known = new StaticObjects();
  private final Nodes nodes;
  private final List<Finding> findings;
  /** All static fields, but for those that a statics(...) in the graph has. */
  private final List<StaticField> fields = new ArrayList<>();

  StaticFindings(Nodes nodes, List<Finding> findings) {
    this.nodes = nodes;
    this.findings = findings;
    Holdings.classes().forEach(type -> fields.addAll(StaticField.declaredBy(type)));
    for (int node = 1; node < nodes.size(); node++) {
      if (nodes.object(node) instanceof StaticState) {
        fields.removeAll(Set.of(((StaticState) nodes.object(node)).fields()));
      }
    }
    fields.sort(Comparator.comparing(StaticField::toString));
  }

  void addStateThatStays(List<Class<?>> classesInGraph) {
    Map<StaticField, String> reasons = new HashMap<>();
    for (Class<?> type : classesInGraph) {
      UsedFields used = UsedFields.of(type);
      List<StaticField> concerned = new ArrayList<>(used.read);
      Holdings.applicationTypesOf(type).forEach(each -> concerned.addAll(StaticField.declaredBy(each)));
      concerned.forEach(field -> reasons.putIfAbsent(field, "the loader has its own"));
      used.settings.forEach(field -> reasons.put(field, "a setting, so a load warns where it is different"));
      used.countedUp.forEach(field -> reasons.put(field, !UsedFields.mayIndex(field) ? ""
          : "a count that may describe a static array or collection, so a load warns where it is lower"));
    }
    for (StaticField field : fields) {
      Object held = field.get();
      boolean isNamed = held instanceof Enum ? field.isFinal : known.includes(held) && known.placeOf(held).field == field;
      int node = isNamed ? nodes.nodeOf(held) : 0;
      String reason = node == 0 ? reasons.getOrDefault(field, "") : known.isSingleton(held)
          ? "a singleton, so a loader gets a copy and a warning if its own has another state, or cannot share its parts"
          : "a constant, so it goes by name, and its fields are the loader's own";
      if (!reason.isEmpty() && Scope.canChange(field, known) && (node == 0 || field.isFinal || known.isSingleton(held))) {
        findings.add(new Finding("static", node, field.toString(), reason + ": " + StaticsReader.cureFor(field.owner)));
      }
    }
  }

  /** The copied objects that a static field leads to. All fields advance together, so that the nearest is named. */
  void addCopiesOfHeldObjects() {
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<Map.Entry<Object, StaticField>> work = new ArrayList<>();
    fields.stream().filter(field -> field.get() != null).forEach(field -> work.add(Map.entry(field.get(), field)));
    for (int next = 0; next < work.size() && seen.size() < MOST_SEARCHED; next++) {
      Object object = work.get(next).getKey();
      StaticField field = work.get(next).getValue();
      boolean isData = object instanceof Enum ? !Jdk.owns(object.getClass()) : Reach.isData(object);
      if (!isData || !seen.add(object)) {
        continue;
      }
      int node = object instanceof Enum ? 0 : nodes.nodeOf(object);
      if (node == 0) {
        Arrays.stream(Images.referencesIn(object)).filter(part -> part != null).forEach(part -> work.add(Map.entry(part, field)));
      } else if (!known.includes(object) && !(Jdk.owns(object.getClass()) && known.isValue(object))) {
        String reason = "it is also held " + (object == field.get() ? "by " : "within ") + field;
        findings.add(new Finding("shared", node, object.getClass().getTypeName(), reason));
      }
    }
  }
}
