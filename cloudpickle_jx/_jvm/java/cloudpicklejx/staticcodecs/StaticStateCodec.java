package cloudpicklejx.staticcodecs;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.Refusal;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.LateCodec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.staticcodecs.PreambleCodec.Kind;
import cloudpicklejx.staticcodecs.PreambleCodec.Note;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.Values;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * A {@link StaticState}, whose objects are written as part of the graph so that the two can share them.
 *
 * <p>For each field, the data has whether it is a part of the last static one, its class unless it is, and its name. Then
 * come the name of a primitive type and 8 bytes, or an empty name and a reference.
 */
final class StaticStateCodec extends LateCodec {
  static final Codec INSTANCE = new StaticStateCodec();

  private StaticStateCodec() {
    super("#static-state");
  }

  @Override
  public void write(Object object, RecordWriter out) {
    StaticState state = (StaticState) object;
    state.complete();
    if (state.images.keySet().stream().anyMatch(each -> each instanceof Buffer && ((Buffer) each).isDirect())) {
      throw new Refusal("its static fields lead to a direct buffer, whose content lies outside the JVM's heap");
    }
    List<Note> notes = out.shared(StaticsWriter.class).notes;
    Map<Object, Object> earlier = earlierSelves(state.images);
    earlier.forEach((now, then) -> notes.add(new Note(Kind.CHANGED, state.values.keySet().iterator().next(), "", then, now)));
    out.data.writeCount(state.values.size());
    state.values.forEach((field, value) -> {
      boolean isCopied = state.images.containsKey(value);
      if (isCopied && field.isFinal && out.isRootOfEarlierBatch(value)) {
        throw new Refusal("this pickler has already written the object in " + field + " apart from it, so put it"
            + " ahead of the rest of the graph, or dump with cloudpickle_jx itself");
      }
      out.data.writeCount(field.name.contains(".") ? 1 : 0);
      if (field.name.contains(".")) {
        out.data.writeString(field.name);
      } else {
        notes.add(0, new Note(Kind.TAKEN, field, "", isCopied && !out.isRootOfEarlierBatch(value) ? value : null, null));
        ConstantCodec.writeField(field, out);
      }
      out.data.writeString(field.width == 0 ? "" : field.type.getName());
      if (field.width == 0) {
        out.writeReference(earlier.getOrDefault(value, value));
      } else {
        out.data.writeBits((Long) value, 8);
      }
    });
  }

  /** By each object that has changed since its image was made, or leads to one that has: a new one as it was then. */
  private static Map<Object, Object> earlierSelves(Map<Object, Object> images) {
    List<Object> changed = new ArrayList<>(images.keySet());
    changed.removeIf(object -> Images.shows(images.get(object), object));
    Map<Object, List<Object>> holders = new IdentityHashMap<>();
    for (Object holder : changed.isEmpty() ? List.of() : images.keySet()) {
      for (Object part : Images.referencesIn(images.get(holder))) {
        holders.computeIfAbsent(part, key -> new ArrayList<>(1)).add(holder);
      }
    }
    Map<Object, Object> earlier = new IdentityHashMap<>();
    while (!changed.isEmpty()) {
      Object object = changed.remove(changed.size() - 1);
      if (!earlier.containsKey(object)) {
        earlier.put(object, Images.blankLike(object));
        changed.addAll(holders.getOrDefault(object, List.of()));
      }
    }
    earlier.forEach((now, then) -> Images.putInto(Images.replacing(images.get(now), earlier), then));
    return earlier;
  }

  @Override
  public Object finish(Object shell, RecordReader in) {
    StaticState state = new StaticState();
    StaticField whole = null;
    for (int left = in.readCount(); left > 0; left--) {
      boolean isPart = in.readCount() != 0;
      whole = isPart ? whole : ConstantCodec.readField(in);
      StaticField field = isPart ? partOf(whole, in.readString()) : whole;
      String primitive = in.readString();
      Object value = primitive.isEmpty() ? in.take() : (Object) in.readBits(8);
      if (!primitive.equals(field.width == 0 ? "" : field.type.getName())
          || field.width == 0 && value != null && !field.type.isInstance(value)) {
        throw LoadFailure.changed(field.owner, "its field " + field.name + " has another type");
      }
      state.values.put(field, value);
    }
    state.load = in;
    in.afterPython(state::complete);
    return state;
  }

  /** The name starts with the static field's, which a migration may have changed. */
  private static StaticField partOf(StaticField whole, String name) {
    return Arrays.stream(Values.of(ConstantCodec.objectIn(whole).getClass()).fields).map(whole::part)
        .filter(part -> part.name.equals(whole.name + name.substring(name.indexOf('.')))).findFirst()
        .orElseThrow(() -> LoadFailure.changed(whole.owner, "its field " + name + " is gone"));
  }
}
