package cloudpicklejx.staticcodecs;

import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.staticcodecs.PreambleCodec.Kind;
import cloudpicklejx.statics.Singletons;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.StaticObjects;
import cloudpicklejx.statics.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** A singleton's field, and a reference to the singleton written like any other object of its class. */
final class SingletonCodec extends Codec {
  static final Codec INSTANCE = new SingletonCodec();

  private static final String DIFFERS =
      "is a singleton, and this JVM's own has another state than the stream's. The load gives a copy, which is not"
          + " the singleton";
  private static final String SHARES =
      "is a singleton that shares objects with the rest of the graph, and this JVM has its own. The load gives copies,"
          + " which this JVM's singleton does not hold";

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
    StaticsWriter statics = out.shared(StaticsWriter.class);
    StaticField field = statics.known.placeOf(object).field;
    statics.singletonParts = statics.singletonParts != null ? statics.singletonParts : new SingletonParts();
    statics.singletonParts.unsearched.put(object, field);
    statics.nextCopied = object;
    ConstantCodec.writeField(field, out);
    out.writeUnshared(object);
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
    Values values = Values.of(copy.getClass());
    if (field.get() == null && Arrays.stream(values.fields).anyMatch(values::isTransient) && !in.isGivenToPython()) {
      // Only its constructor can fill those.
      make(field, statics);
    }
    Object own = field.get();
    if (own == null) {
      in.afterPython(() -> install(field, copy, statics));
      return copy;
    }
    boolean mayBeOwn = own == shell || !in.isGivenToPython();
    if (mayBeOwn && StaticObjects.fit(copy, own) && takesState(field, statics)) {
      in.afterPython(() -> giveState(copy, own));
      return own;
    }
    Kind sharing = statics.sharing.get(field);
    if (!mayBeOwn || sharing == Kind.SHARES_OTHER_PARTS || !in.haveSameState(own, copy)) {
      statics.warn(field, sharing == Kind.SHARES_OTHER_PARTS ? SHARES : DIFFERS);
      return copy;
    }
    if (sharing == Kind.SHARES_FIXED_PARTS) {
      Map<Object, Object> owns = new IdentityHashMap<>();
      new StaticObjects().pairFixedParts(copy, own, owns);
      Reach.repoint(in.objects(), owns);
    }
    statics.standingIn.add(field);
    return own;
  }

  static void noteSharing(StaticField field, Kind kind, StaticsReader statics) {
    statics.sharing.put(field, kind);
    if (statics.standingIn.contains(field)) {
      statics.warn(field, SHARES);
    }
  }

  /** Has a lazy singleton made, which then counts as new to this load. */
  static void make(StaticField field, StaticsReader statics) {
    if (field.get() == null && !statics.isTaken(field)) {
      Singletons.callAccessor(field);
      statics.expect(field.toString());
    }
  }

  private static boolean takesState(StaticField field, StaticsReader statics) {
    return !statics.isTaken(field) && (statics.isNew(field.owner) || statics.isNew(field)) && statics.claim(field);
  }

  private static void install(StaticField field, Object copy, StaticsReader statics) {
    statics.claim(field);
    if (!field.setIfNull(copy)) {
      statics.warn(field, DIFFERS);
    }
  }

  private static void giveState(Object copy, Object own) {
    // A hook may have stored its "this", which was the copy.
    Map<Object, Object> owns = new IdentityHashMap<>();
    owns.put(copy, own);
    Reach.repoint(new ArrayList<>(List.of(copy)), owns);
    Images.putInto(Images.completedFrom(Images.of(copy), own), own);
  }
}
