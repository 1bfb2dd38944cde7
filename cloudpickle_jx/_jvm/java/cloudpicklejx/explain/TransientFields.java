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
import java.io.Externalizable;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Finds the fields that a Serializable class's contract drops, by copying one object that has each set. */
final class TransientFields {
  private final Classes classes;
  private final Map<Class<?>, List<InstanceField>> unsampled = new HashMap<>();
  private final List<Sample> samples = new ArrayList<>();

  private static final class Sample {
    Object object;
    int node;
    InstanceField field;
  }

  TransientFields(Classes classes) {
    this.classes = classes;
  }

  void note(Object object, int node, Codec codec) {
    Iterator<InstanceField> fields =
        unsampled.computeIfAbsent(object.getClass(), type -> droppable(codec, type)).iterator();
    while (fields.hasNext()) {
      InstanceField field = fields.next();
      if (isSet(field, object)) {
        fields.remove();
        Sample sample = new Sample();
        sample.object = object;
        sample.node = node;
        sample.field = field;
        samples.add(sample);
      }
    }
  }

  List<Finding> findings() {
    if (samples.isEmpty()) {
      return List.of();
    }
    List<Finding> findings = new ArrayList<>();
    Object[] copies;
    try {
      copies = copyOf(samples.stream().map(sample -> sample.object).toArray());
    } catch (LoadFailure e) {
      String cause = (e.getCause() == null ? e : e.getCause()).getClass().getName();
      samples.forEach(sample ->
          findings.add(finding(sample, "a trial copy failed with " + cause + ", so it may not be rebuilt")));
      return findings;
    }
    for (int i = 0; i < copies.length; i++) {
      Sample sample = samples.get(i);
      if (!sample.field.declarer().isInstance(copies[i])) {
        continue;
      }
      if (!isSet(sample.field, copies[i])) {
        findings.add(finding(sample, "it is set here, and no hook sets it in the copy"));
      } else if (isEmpty(sample.field, copies[i]) && !isEmpty(sample.field, sample.object)) {
        findings.add(finding(sample, "it has elements here, and none in the copy"));
      } else if (!sample.field.isTransient() && isOfPlainClass(sample.field) && differs(sample, copies[i])) {
        findings.add(finding(sample, "its class is not Serializable, and the copy has what its constructor sets"));
      }
    }
    return findings;
  }

  private static Finding finding(Sample sample, String reason) {
    return new Finding("transient", sample.node, sample.field.declarer().getName() + "." + sample.field.name, reason);
  }

  /** What cannot be copied stands in for itself, so that the hooks around it still run. */
  private Object[] copyOf(Object[] originals) {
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

  private static List<InstanceField> droppable(Codec codec, Class<?> type) {
    List<InstanceField> fields = new ArrayList<>();
    boolean constructs = codec.beside(List.of()).has(Codec.Trait.CONSTRUCTS);
    for (Class<?> owner = type;
        Serializable.class.isAssignableFrom(type) && !Jdk.owns(owner);
        owner = owner.getSuperclass()) {
      for (InstanceField field : InstanceField.declaredBy(owner)) {
        if (field.isTransient() || Externalizable.class.isAssignableFrom(type) || isOfPlainClass(field) && constructs) {
          fields.add(field);
        }
      }
    }
    LeftOut leftOut = LeftOut.of(type);
    fields.removeIf(field -> leftOut != null && leftOut.covers(field));
    return fields;
  }

  private static boolean isOfPlainClass(InstanceField field) {
    return !Serializable.class.isAssignableFrom(field.declarer());
  }

  private static boolean differs(Sample sample, Object copy) {
    InstanceField field = sample.field;
    return field.width != 0
        ? !field.isSameIn(sample.object, copy)
        : ScalarCodec.holdsOnlyValues(field.type()) && !field.get(sample.object).equals(field.get(copy));
  }

  private static boolean isEmpty(InstanceField field, Object object) {
    Object value = field.width == 0 ? field.get(object) : null;
    return value instanceof Collection ? ((Collection<?>) value).isEmpty()
                                       : value instanceof Map && ((Map<?, ?>) value).isEmpty();
  }

  private static boolean isSet(InstanceField field, Object object) {
    return field.width == 0 ? field.get(object) != null : field.bits(object) != 0;
  }
}
