package cloudpicklejx.explain;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Classes;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.staticcodecs.StaticCodecs;
import cloudpicklejx.write.GraphWriter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Follows a writer that goes on past its refusals, and then looks over what it wrote. */
public final class Survey {
  private final GraphWriter writer;
  private final Classes classes;
  private final List<Finding> refusals = new ArrayList<>();
  private final BitSet refused = new BitSet();

  public Survey(GraphWriter writer, Classes classes) {
    this.writer = writer;
    this.classes = classes;
    writer.survey(this::noteRefusal);
  }

  public boolean isRefused(int node) {
    return refused.get(node);
  }

  /** The number that the next new object will get. */
  public int nextNode() {
    return writer.nodes.size();
  }

  /** By class name: the fields that lead to the refused objects. */
  public Map<String, Set<String>> offendingFields() {
    return OffendingFields.find(writer.nodes, refused);
  }

  public Finding[] findings() {
    List<Finding> findings = new ArrayList<>(refusals);
    Map<Object, Integer> copied = new IdentityHashMap<>();
    Map<Object, Integer> named = new IdentityHashMap<>();
    TransientFields transients = new TransientFields(classes);
    for (int node = 1; node < writer.nodes.size(); node++) {
      Object object = writer.nodes.object(node);
      if (refused.get(node) || object instanceof String) {
        continue;
      }
      Codec codec = writer.nodes.codec(node);
      if (StaticCodecs.named(codec.name) != null || object instanceof Enum) {
        named.put(object, node);
      } else if (!codec.isValue() && (codec != ExternalCodec.INSTANCE || object.getClass().isArray())) {
        copied.put(object, node);
        transients.note(object, node, codec);
      }
    }
    findings.addAll(transients.findings());
    writer.hashedKeys.findReordered((node, reason) ->
        findings.add(new Finding("order", node, writer.nodes.codec(node).name, reason)));
    List<Class<?>> classesInGraph = new ArrayList<>();
    writer.types.classNames.forEach(name -> classesInGraph.add(classes.find(name)));
    findings.addAll(new StaticFindings(copied, named).find(classesInGraph));
    return findings.toArray(new Finding[0]);
  }

  private void noteRefusal(int node, Refusal refusal) {
    refused.set(node);
    refusals.add(new Finding("refused", node, refusal.typeName(), refusal.reasonWithoutData()));
  }
}
