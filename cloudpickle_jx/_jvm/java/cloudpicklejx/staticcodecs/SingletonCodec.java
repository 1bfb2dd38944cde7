package cloudpicklejx.staticcodecs;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.statics.Singletons;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.Values;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** A singleton's field, and a reference to the singleton written like any other object of its class. */
final class SingletonCodec extends Codec {
  static final Codec INSTANCE = new SingletonCodec();

  private static final String IS_A_COPY =
      "is a singleton, and this JVM's own has another state than the stream's. The load gives a copy, which is not"
          + " the singleton";

  private SingletonCodec() {
    super("#sole-instance");
  }

  @Override
  public boolean needsFinish() {
    return true;
  }

  @Override
  public boolean resolves() {
    return true;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    ConstantCodec.writeField(out.shared(StaticsWriter.class).known().placeOf(object).field, out);
    out.writeUnshared(out.shared(StaticsWriter.class).asCopy(object));
  }

  /** What the singleton's own parts get where they refer back to it. */
  @Override
  public Object create(RecordReader in) {
    StaticField field = ConstantCodec.readField(in);
    return field.get() != null && takesState(field, in.shared(StaticsReader.class)) ? field.get() : in.takeShell();
  }

  @Override
  public Object finish(Object shell, RecordReader in) {
    StaticsReader statics = in.shared(StaticsReader.class);
    StaticField field = ConstantCodec.readField(in);
    Object copy = in.take();
    if (copy == field.get() || statics.isTaken(field) || !field.type.isInstance(copy)) {
      return copy;
    }
    if (field.get() == null && hasTransientFields(copy) && !in.isGivenToPython()) {
      // Only its constructor can fill those.
      make(field, statics);
    }
    Object own = field.get();
    if (own == null) {
      in.afterPython(() -> install(field, copy, statics));
      return copy;
    }
    boolean mayBeOwn = own == shell || !in.isGivenToPython();
    if (mayBeOwn && Image.fits(copy, own) && takesState(field, statics)) {
      in.afterPython(() -> giveState(copy, own));
      return own;
    }
    if (mayBeOwn && in.haveSameState(own, copy)) {
      return own;
    }
    statics.warn(field, IS_A_COPY);
    return copy;
  }

  /** Has a lazy singleton made, which then counts as new to this load. */
  static void make(StaticField field, StaticsReader statics) {
    if (field.get() == null && Singletons.isLazy(field)) {
      Singletons.callAccessor(field);
      statics.expect(field.toString());
    }
  }

  private static boolean takesState(StaticField field, StaticsReader statics) {
    return !statics.isTaken(field) && (statics.isNew(field.owner) || statics.isNew(field)) && statics.claim(field);
  }

  private static boolean hasTransientFields(Object object) {
    Values values = Values.of(object.getClass());
    for (InstanceField field : values.fields) {
      if (values.isTransient(field)) {
        return true;
      }
    }
    return false;
  }

  private static void install(StaticField field, Object copy, StaticsReader statics) {
    statics.claim(field);
    if (!field.setIfNull(copy)) {
      statics.warn(field, IS_A_COPY);
    }
  }

  private static void giveState(Object copy, Object own) {
    // A hook may have stored its "this", which was the copy.
    Map<Object, Object> replacements = new IdentityHashMap<>();
    replacements.put(copy, own);
    Reach.repoint(List.of(copy), replacements);
    Image.ofLoaded(copy).putInto(own);
  }
}
