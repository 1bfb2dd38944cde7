package cloudpicklejx.explain;

import cloudpicklejx.Jdk;
import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.LeftOut;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.ScalarCodec;
import cloudpicklejx.read.GraphReader;
import cloudpicklejx.write.External;
import cloudpicklejx.write.GraphWriter;
import cloudpicklejx.write.Nodes;
import java.io.Externalizable;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the fields that a Serializable class's contract drops, by copying one object that has each set. */
final class TransientFields {
  private TransientFields() {}

  static void addTo(List<Finding> findings, Nodes nodes, Classes classes) {
    Map<Codec, List<InstanceField>> unsampled = new HashMap<>();
    List<Map.Entry<InstanceField, Integer>> samples = new ArrayList<>();
    for (int each = 1; each < nodes.size(); each++) {
      int node = each;
      unsampled.computeIfAbsent(nodes.codec(node), TransientFields::droppable)
          .removeIf(field -> isSet(field, nodes.object(node)) && samples.add(Map.entry(field, node)));
    }
    Object[] originals = samples.stream().map(sample -> nodes.object(sample.getValue())).toArray();
    Object[] copies = null;
    String failure = null;
    try {
      copies = samples.isEmpty() ? originals : copyOf(originals, classes);
    } catch (LoadFailure e) {
      failure = "a trial copy failed with " + (e.getCause() == null ? e : e.getCause()).getClass().getName()
          + ", so it may not be rebuilt";
    }
    for (int i = 0; i < originals.length; i++) {
      InstanceField field = samples.get(i).getKey();
      String loss = copies == null ? failure : lossOf(field, originals[i], copies[i]);
      if (loss != null) {
        findings.add(new Finding("transient", samples.get(i).getValue(), field.declarer().getName() + "." + field.name, loss));
      }
    }
  }

  private static String lossOf(InstanceField field, Object original, Object copy) {
    if (!field.declarer().isInstance(copy)) {
      return null;
    }
    if (!isSet(field, copy)) {
      return "it is set here, and no hook sets it in the copy";
    }
    if (field.width == 0 && isEmpty(field.get(copy)) && !isEmpty(field.get(original))) {
      return "it has elements here, and none in the copy";
    }
    boolean differs = field.width != 0 ? !field.isSameIn(original, copy)
        : ScalarCodec.holdsOnlyValues(field.type()) && !field.get(original).equals(field.get(copy));
    return differs && !field.isTransient() && !Serializable.class.isAssignableFrom(field.declarer())
        ? "its class is not Serializable, and the copy has what its constructor sets" : null;
  }

  /** What cannot be copied stands in for itself, so that the hooks around it still run. */
  private static Object[] copyOf(Object[] originals, Classes classes) {
    GraphWriter writer = new GraphWriter(classes, null, null);
    writer.statics.stayInThisJvm();
    writer.survey((node, refusal) -> {});
    writer.addRoot(originals);
    GraphReader reader = new GraphReader(classes);
    reader.addFrom(writer);
    for (External external : writer.externals.takeNew()) {
      reader.supply(external.node, external.object);
    }
    return (Object[]) reader.finishRoot(0);
  }

  private static List<InstanceField> droppable(Codec codec) {
    List<InstanceField> fields = new ArrayList<>();
    if (codec.type != null && !codec.isValue() && Serializable.class.isAssignableFrom(codec.type)) {
      LeftOut leftOut = LeftOut.of(codec.type);
      for (InstanceField field : InstanceField.allOf(codec.type)) {
        boolean mayDrop = field.isTransient() || Externalizable.class.isAssignableFrom(codec.type)
            || !Serializable.class.isAssignableFrom(field.declarer()) && codec.beside(List.of()).has(Codec.Trait.CONSTRUCTS);
        if (mayDrop && !Jdk.owns(field.declarer()) && (leftOut == null || !leftOut.covers(field))) {
          fields.add(field);
        }
      }
    }
    return fields;
  }

  private static boolean isEmpty(Object value) {
    return value instanceof Collection ? ((Collection<?>) value).isEmpty()
        : value instanceof Map && ((Map<?, ?>) value).isEmpty();
  }

  private static boolean isSet(InstanceField field, Object object) {
    return field.declarer().isInstance(object) && (field.width == 0 ? field.get(object) != null : field.bits(object) != 0);
  }
}
