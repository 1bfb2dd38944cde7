package cloudpicklejx.version2;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.staticcodecs.ConstantCodec;
import cloudpicklejx.staticcodecs.StaticsReader;
import cloudpicklejx.statics.Singletons;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A singleton, an enum constant or another constant, with its state. It loads as the loader's own.
 *
 * <p>The data is the field, the constant's class, and how to get one where the field is null. Then come each instance
 * field's name, tag and value, or for "#singleton-twin" a reference to a copy.
 */
public final class SingletonCodec extends Codec {
  /** In place of an accessor's name: every field follows, so a blank object will do. */
  private static final String WHOLE = "*";

  public SingletonCodec(String name) {
    super(name);
  }

  @Override
  public boolean needsFinish() {
    return true;
  }

  @Override
  public Object create(RecordReader in) {
    StaticField field = ConstantCodec.readField(in);
    Class<?> type = in.readClass();
    String maker = in.readString();
    if (field.get() == null && !maker.isEmpty()) {
      in.shared(StaticsReader.class).expect(field.toString());
      if (maker.equals(WHOLE)) {
        in.shared(StaticsReader.class).initialize(type);
        return Access.allocate(type);
      }
      Singletons.callAccessor(field);
    }
    return ConstantCodec.objectIn(field);
  }

  @Override
  public Object finish(Object constant, RecordReader in) {
    StaticsReader load = in.shared(StaticsReader.class);
    StaticField place = ConstantCodec.readField(in);
    Class<?> type = in.readClass();
    boolean isWhole = in.readString().equals(WHOLE);
    if (type != (constant instanceof Enum ? ((Enum<?>) constant).getDeclaringClass() : constant.getClass())) {
      return constant;
    }
    boolean isBlank = constant != place.get();
    boolean takesState =
        isBlank || (load.isNew(place) || load.isNew(place.owner) && StateCodec.mayChange(constant, load))
            && load.claim(place);
    boolean hasTwin = name.equals("#singleton-twin");
    Object stored = hasTwin ? in.take() : isBlank ? constant : Access.allocate(constant.getClass());
    List<InstanceField> fields = hasTwin ? InstanceField.allOf(type) : readFields(stored, isWhole && isBlank, in);
    in.afterPython(() -> {
      if (takesState) {
        fields.forEach(field -> field.copy(stored, constant));
        if (!hasTwin && !fields.isEmpty()) {
          TransientHooks.run(constant);
        }
      }
      boolean isSame = takesState || (hasTwin ? in.haveSameState(constant, stored)
          : in.haveSameState(valuesOf(constant, fields), valuesOf(stored, fields)));
      if (isBlank ? !place.setIfNull(constant) : !isSame) {
        load.warn(place, "is in use here, so it keeps its own state and not the one in this older stream");
      }
    });
    return constant;
  }

  private static List<InstanceField> readFields(Object target, boolean needsAll, RecordReader in) {
    List<InstanceField> unread = new ArrayList<>(Arrays.asList(Values.of(target.getClass()).fields));
    List<InstanceField> read = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      // A field that a subclass hides comes later, and has primes after its name.
      String name = in.readString().replace("'", "");
      int tag = in.readCount();
      InstanceField field =
          unread.stream().filter(each -> each.name.equals(name) && StoredValue.tagOf(each.type()) == tag)
          .findFirst()
          .orElseThrow(() ->
              LoadFailure.changed(target.getClass(), "its field " + name + " is gone or has another type"));
      unread.remove(field);
      read.add(field);
      if (field.width == 0) {
        in.link(target, field);
      } else {
        field.setBits(target, in.readBits(field.width));
      }
    }
    if (needsAll && !unread.isEmpty()) {
      throw LoadFailure.changed(target.getClass(), "its field " + unread.get(0).name + " is new");
    }
    return read;
  }

  private static Object[] valuesOf(Object object, List<InstanceField> fields) {
    return fields.stream().map(field -> Values.get(field, object)).toArray();
  }
}
