package cloudpicklejx.statics;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.read.RecordReader;
import cloudpicklejx.write.RecordWriter;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;

/**
 * A singleton, an enum constant or another constant, with its state.
 *
 * <p>The data is the field, the constant's class, how to get one where the field is null, and then
 * each instance field's name and {@link FlatState#tagOf tag}, followed by its bits if it is no reference.
 */
final class SingletonCodec extends Codec {
  static final Codec WITH_FIELDS = new SingletonCodec("#singleton");
  /** For a class with fields of the JDK's, which only its own codec can carry from one JDK to another. */
  static final Codec WITH_TWIN = new SingletonCodec("#singleton-twin");

  /** In place of an accessor's name: every field follows, so the copy can take the empty place. */
  private static final String WHOLE = "*";

  private SingletonCodec(String name) {
    super(name);
  }

  @Override
  public boolean needsFinish() {
    return this == WITH_TWIN;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    Place place = out.writer.statics.finder.placeOf(object);
    ConstantState state = out.writer.statics.stateOf(object, place);
    ConstantCodec.writeField(place.field, out);
    // An enum constant's body is an anonymous class, whose number may shift.
    out.writeClass(classOf(object));
    String accessor = place.kind == Place.Kind.LAZY ? Nest.of(place.field.owner).accessorOf(place.field) : "";
    out.data.writeString(state.isWhole ? WHOLE : accessor);
    if (this == WITH_TWIN) {
      out.writeReference(Values.twinOf(object));
      return;
    }
    ConstantFields fields = ConstantFields.of(object.getClass());
    out.data.writeCount(state.carried.size());
    for (int i = 0; i < state.carried.size(); i++) {
      InstanceField field = fields.values.fields[state.carried.get(i)];
      out.data.writeString(fields.names[state.carried.get(i)]);
      out.data.writeCount(FlatState.tagOf(field.type()));
      if (field.width == 0) {
        out.writeReference(field.get(object));
      } else {
        out.data.writeBits(field.bits(object), field.width);
      }
    }
  }

  @Override
  public Object create(RecordReader in) {
    StaticField field = ConstantCodec.readField(in);
    Class<?> type = in.readClass();
    String maker = in.readString();
    StaticsReader statics = in.reader.statics;
    Turns.Reason reason = statics.turns.begin(field, statics.isEligible(field.owner), maker.isEmpty() ? null : field);
    if (reason == Turns.Reason.NONE) {
      return constantIn(field);
    }
    boolean isMadeNow = field.get() == null && !maker.isEmpty();
    Object constant;
    try {
      if (isMadeNow) {
        make(field, type, maker, in);
      }
      constant = constantIn(field);
    } catch (RuntimeException | Error e) {
      statics.turns.finish(field, false);
      throw e;
    }
    boolean mayChange = isMadeNow || reason == Turns.Reason.LEFT_UNFINISHED
        || reason == Turns.Reason.FIRST_STREAM && statics.mayChange(constant);
    if (classOf(constant) == type && mayChange) {
      statics.offerState(constant, field);
    } else {
      statics.turns.finish(field, classOf(constant) == type);
    }
    return constant;
  }

  private static void make(StaticField field, Class<?> type, String maker, RecordReader in) {
    if (maker.equals(WHOLE)) {
      requireSameFields(type, in);
      in.reader.statics.initialize(type);
      field.set(Access.allocate(type));
    } else {
      Singletons.callAccessor(field, maker);
    }
  }

  private static Object constantIn(StaticField field) {
    Object constant = field.get();
    if (constant == null) {
      throw LoadFailure.changed(field.owner, "its constant " + field.name + " is null");
    }
    return constant;
  }

  private static void finishTurnLater(StaticField field, RecordReader in) {
    Turns turns = in.reader.statics.turns;
    in.afterPython(() -> turns.finish(field, true));
  }

  @Override
  public void fill(Object constant, RecordReader in) {
    StaticField place = this == WITH_TWIN ? null : in.reader.statics.claimState(constant);
    if (place == null) {
      return;
    }
    // Past the field's class and name, the constant's class, and its maker.
    for (int i = 0; i < 4; i++) {
      in.readString();
    }
    ConstantFields fields = ConstantFields.of(constant.getClass());
    int count = in.readCount();
    for (int left = count; left > 0; left--) {
      String name = in.readString();
      InstanceField field = fields.find(name, in.readCount());
      if (field == null) {
        throw LoadFailure.changed(constant.getClass(), "its field " + name + " is gone or has another type");
      }
      if (field.width == 0) {
        in.link(constant, field);
      } else {
        field.setBits(constant, in.readBits(field.width));
      }
    }
    if (count > 0 && fields.hasTransients) {
      in.afterAll(() -> TransientHooks.run(constant));
    }
    finishTurnLater(place, in);
  }

  @Override
  public Object finish(Object constant, RecordReader in) {
    Object twin = in.take();
    StaticField place = in.reader.statics.claimState(constant);
    if (place == null) {
      return constant;
    }
    if (twin != constant && twin.getClass() == constant.getClass()) {
      Values.copyFields(twin, constant);
      // In a cycle, the twin's hash table may yet be built again.
      in.afterContainers(() -> Values.copyFields(twin, constant));
    }
    finishTurnLater(place, in);
    return constant;
  }

  private static Class<?> classOf(Object constant) {
    return constant instanceof Enum ? ((Enum<?>) constant).getDeclaringClass() : constant.getClass();
  }

  /** A half-filled object must not get into the field. */
  private static void requireSameFields(Class<?> type, RecordReader in) {
    ConstantFields fields = ConstantFields.of(type);
    Set<String> missing = new TreeSet<>(Arrays.asList(fields.names));
    for (int left = in.readCount(); left > 0; left--) {
      String name = in.readString();
      InstanceField field = fields.find(name, in.readCount());
      if (field == null) {
        throw LoadFailure.changed(type, "its field " + name + " is gone or has another type");
      }
      in.skip(field.width);
      missing.remove(name);
    }
    if (!missing.isEmpty()) {
      throw LoadFailure.changed(type, "its field " + missing.iterator().next() + " is new");
    }
  }
}
