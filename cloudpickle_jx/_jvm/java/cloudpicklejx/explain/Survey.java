package cloudpicklejx.explain;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Classes;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.statics.Statics;
import cloudpicklejx.statics.StaticsSurvey;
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
    Map<Object, Integer> constants = new IdentityHashMap<>();
    TransientFields transients = new TransientFields(classes);
    for (int node = 1; node < writer.nodes.size(); node++) {
      Object object = writer.nodes.object(node);
      if (refused.get(node) || object instanceof String) {
        continue;
      }
      Codec codec = writer.nodes.codec(node);
      if (Statics.codecNamed(codec.name) != null || object instanceof Enum) {
        constants.put(object, node);
      } else if (!codec.isValue() && (codec != ExternalCodec.INSTANCE || object.getClass().isArray())) {
        copied.put(object, node);
        transients.note(object, node, codec);
      }
    }
    findings.addAll(transients.findings());
    writer.hashedKeys.findReordered((node, reason) ->
        findings.add(new Finding("order", node, writer.nodes.codec(node).name, reason)));
    StaticsSurvey statics = new StaticsSurvey(writer.statics, classes, copied, constants);
    statics.findKnownTwins((node, subject, reason) -> findings.add(new Finding("shared", node, subject, reason)));
    statics.findStateLeftBehind(writer.types.classNames, (node, subject, reason) ->
        findings.add(new Finding("static", node, subject, reason)));
    return findings.toArray(new Finding[0]);
  }

  private void noteRefusal(int node, Refusal refusal) {
    refused.set(node);
    refusals.add(new Finding("refused", node, refusal.typeName(), refusal.reasonWithoutData()));
  }
}
