package cloudpicklejx.staticcodecs;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.Refusal;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.LeftOut;
import cloudpicklejx.access.Migration;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.LateCodec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.statics.Place;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.StaticObjects;
import cloudpicklejx.statics.Values;
import java.io.Serializable;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A {@link StaticState}, whose objects are written as part of the graph so that the two can share them.
 *
 * <p>The data is the scope's two lists of names, and then each static field with its value. A field whose object
 * loads as the loader's own, as a constant does, is followed by that object's instance fields.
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
    Set<Object> named = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Object each : state.images.keySet()) {
      if (each instanceof Buffer && ((Buffer) each).isDirect()) {
        throw new Refusal("its static fields lead to a direct buffer, whose content lies outside the JVM's heap");
      }
    }
    for (Object value : state.values) {
      if (state.images.containsKey(value) && loadsAsOwn(value, out.shared(StaticsWriter.class).known())) {
        named.add(value);
      }
    }
    Map<Object, Object> earlier = earlierSelves(state.images, named);
    Preamble preamble = out.shared(StaticsWriter.class).preamble();
    earlier.forEach((now, then) -> Collections.addAll(preamble.changed, then, now));
    for (String[] names : List.of(state.scope.names, state.scope.without)) {
      out.data.writeCount(names.length);
      Arrays.stream(names).forEach(out.data::writeString);
    }
    out.data.writeCount(state.fields.size());
    for (int i = 0; i < state.fields.size(); i++) {
      StaticField field = state.fields.get(i);
      Object value = state.values.get(i);
      boolean isCopied = state.images.containsKey(value) && !named.contains(value);
      if (isCopied && field.isFinal && out.isRootOfEarlierBatch(value)) {
        throw new Refusal("this pickler has already written the object in " + field + " apart from it, so put it"
            + " ahead of the rest of the graph, or dump with cloudpickle_jx itself");
      }
      preamble.taken.add(field);
      preamble.held.add(isCopied ? value : null);
      ConstantCodec.writeField(field, out);
      writeValue(field.type, earlier.getOrDefault(value, value), out);
      writeInstanceFields(value, named.remove(value) ? state.images.get(value).replacing(earlier) : null, out);
    }
  }

  /** A readResolve that returns the singleton drops the copy's state, and with no hook to write it none was meant. */
  private static boolean loadsAsOwn(Object object, StaticObjects known) {
    Class<?> type = object.getClass();
    Place place = known.includes(object) ? known.placeOf(object) : null;
    return object instanceof Enum || place != null && (place.kind == Place.Kind.CONSTANT
        || Values.of(type).isPlain && object instanceof Serializable && Access.hook(type, "readResolve") != null
            && Access.hook(type, "writeObject") == null && Access.hook(type, "writeReplace") == null);
  }

  /** By each object that has changed since its image was made, or leads to one that has: a new one as it was then. */
  private static Map<Object, Object> earlierSelves(Map<Object, Image> images, Set<Object> named) {
    List<Object> changed = new ArrayList<>(images.keySet());
    changed.removeIf(object -> images.get(object).shows(object));
    Map<Object, List<Object>> holders = new IdentityHashMap<>();
    for (Object holder : changed.isEmpty() ? Set.of() : images.keySet()) {
      for (Object part : images.get(holder).references) {
        if (images.containsKey(part)) {
          holders.computeIfAbsent(part, key -> new ArrayList<>(1)).add(holder);
        }
      }
    }
    Map<Object, Object> earlier = new IdentityHashMap<>();
    while (!changed.isEmpty()) {
      Object object = changed.remove(changed.size() - 1);
      if (!named.contains(object) && !earlier.containsKey(object)) {
        earlier.put(object, Image.blankLike(object));
        changed.addAll(holders.getOrDefault(object, List.of()));
      }
    }
    earlier.forEach((now, then) -> images.get(now).replacing(earlier).putInto(then));
    return earlier;
  }

  private static void writeInstanceFields(Object object, Image image, RecordWriter out) {
    List<InstanceField> carried = new ArrayList<>(image == null ? List.of() : image.fields);
    LeftOut leftOut = LeftOut.ofObject(object);
    StaticObjects known = out.shared(StaticsWriter.class).known();
    carried.removeIf(field -> !Values.of(object.getClass()).tellingFields().contains(field)
        || leftOut != null && leftOut.covers(field)
        || !Values.canChange(field) && (field.width != 0 || known.isValue(field.get(object))));
    out.data.writeCount(carried.size());
    for (InstanceField field : carried) {
      int position = image.fields.indexOf(field);
      out.data.writeString(field.name);
      writeValue(field.type(), field.width == 0 ? image.references[position] : (Object) image.bits(position), out);
    }
  }

  /** The name of a primitive type and 8 bytes, or an empty name and a reference. */
  private static void writeValue(Class<?> type, Object value, RecordWriter out) {
    out.data.writeString(type.isPrimitive() ? type.getName() : "");
    if (type.isPrimitive()) {
      out.data.writeBits((Long) value, 8);
    } else {
      out.writeReference(value);
    }
  }

  @Override
  public Object finish(Object shell, RecordReader in) {
    StaticState state = new StaticState(new Scope(readNames(in), readNames(in)));
    Map<Object, Image> ofOwn = new IdentityHashMap<>();
    for (int left = in.readCount(); left > 0; left--) {
      StaticField field = ConstantCodec.readAnyField(in);
      Object value = readValue(field.owner, field.name, field.type, in);
      state.fields.add(field);
      state.values.add(value);
      int count = in.readCount();
      if (count > 0) {
        ofOwn.put(value, readInstanceFields(value, count, in));
      }
    }
    LoadedState loaded = new LoadedState(state, ofOwn, in);
    state.completion = loaded::complete;
    in.afterPython(state::complete);
    return state;
  }

  private static String[] readNames(RecordReader in) {
    String[] names = new String[in.readCount()];
    Arrays.setAll(names, i -> Migration.presentName(in.readString()));
    return names;
  }

  private static Image readInstanceFields(Object own, int count, RecordReader in) {
    List<InstanceField> unread = new ArrayList<>(InstanceField.allOf(own.getClass()));
    List<InstanceField> fields = new ArrayList<>();
    Object[] references = new Object[count];
    long[] bits = new long[count];
    for (int i = 0; i < count; i++) {
      String name = in.readString();
      InstanceField field = unread.stream().filter(each -> each.name.equals(name)).findFirst()
          .orElseThrow(() -> LoadFailure.changed(own.getClass(), "its field " + name + " is gone"));
      unread.remove(field);
      fields.add(field);
      Object value = readValue(own.getClass(), name, field.type(), in);
      references[i] = field.width == 0 ? value : null;
      bits[i] = field.width == 0 ? 0 : (Long) value;
    }
    return new Image(fields, references, bits);
  }

  private static Object readValue(Class<?> owner, String name, Class<?> type, RecordReader in) {
    String primitive = in.readString();
    Object value = primitive.isEmpty() ? in.take() : (Object) in.readBits(8);
    if (primitive.isEmpty() ? type.isPrimitive() || value != null && !type.isInstance(value)
        : !primitive.equals(type.getName())) {
      throw LoadFailure.changed(owner, "its field " + name + " has another type");
    }
    return value;
  }
}
