package cloudpicklejx.explain;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.write.GraphWriter;
import cloudpicklejx.write.Nodes;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Follows a writer that goes on past its refusals, and then looks over what it wrote. */
public final class Survey {
  private final GraphWriter writer;
  private final Nodes nodes;
  private final Classes classes;
  private final List<Finding> refusals = new ArrayList<>();
  private final BitSet refused = new BitSet();

  public Survey(GraphWriter writer, Classes classes) {
    this.writer = writer;
    this.classes = classes;
    nodes = writer.nodes;
    writer.survey((node, refusal) -> {
      refused.set(node);
      refusals.add(new Finding("refused", node, refusal.typeName(), refusal.reasonWithoutData()));
    });
  }

  public boolean isRefused(int node) {
    return refused.get(node);
  }

  /** The number that the next new object will get. */
  public int nextNode() {
    return nodes.size();
  }

  public Finding[] findings() {
    List<Finding> findings = new ArrayList<>(refusals);
    TransientFields.addTo(findings, nodes, classes);
    writer.hashedKeys.findReordered((node, reason) -> findings.add(new Finding("order", node, nodes.codec(node).name, reason)));
    List<Class<?>> classesInGraph = new ArrayList<>();
    writer.types.classNames.forEach(name -> classesInGraph.add(classes.find(name)));
    StaticFindings statics = new StaticFindings(nodes, findings);
    statics.addCopiesOfHeldObjects();
    statics.addStateThatStays(classesInGraph);
    return findings.toArray(new Finding[0]);
  }

  /** By class name: the fields to leave out. Each way back from a refused object ends at the first of the application's. */
  public Map<String, Set<String>> offendingFields() {
    Map<Integer, List<Integer>> holders = new HashMap<>();
    for (int node = 1; !refused.isEmpty() && node < nodes.size(); node++) {
      for (int target : nodes.targets(node)) {
        holders.computeIfAbsent(target, key -> new ArrayList<>(1)).add(node);
      }
    }
    Map<String, Set<String>> offending = new TreeMap<>();
    List<Integer> work = new ArrayList<>();
    refused.stream().forEach(work::add);
    for (int next = 0; next < work.size(); next++) {
      for (int holder : holders.getOrDefault(work.get(next), List.of())) {
        List<String> fields = fieldsThatHold(nodes.object(holder), nodes.object(work.get(next)));
        if (fields.isEmpty()) {
          work.add(holder);
        } else {
          offending.computeIfAbsent(nodes.object(holder).getClass().getName(), name -> new TreeSet<>()).addAll(fields);
        }
      }
      holders.remove(work.get(next));
    }
    return offending;
  }

  /** Lambdas and inner classes cannot do without the fields that the compiler gave them, so those do not count. */
  private static List<String> fieldsThatHold(Object holder, Object held) {
    List<String> names = new ArrayList<>();
    for (InstanceField field : InstanceField.allOf(holder.getClass())) {
      boolean isInSource = !field.declarer().isSynthetic() && !field.field.isSynthetic() && !Jdk.owns(field.declarer());
      if (isInSource && field.width == 0 && field.get(holder) == held) {
        names.add(field.name);
      }
    }
    return names;
  }
}
