package cloudpicklejx.staticcodecs;

import cloudpicklejx.Jdk;
import cloudpicklejx.catalog.Codecs;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.jdk.Chooser;
import cloudpicklejx.jdk.RefusedCodec;
import cloudpicklejx.statics.Literals;
import cloudpicklejx.statics.Place;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.StaticObjects;
import cloudpicklejx.statics.UsedFields;
import java.util.LinkedHashMap;
import java.util.Map;

/** The constants, singletons, counters and settings of one dump. */
public final class StaticsWriter {
  /** Writes what {@link #takePreamble} returns. */
  public static final Codec PREAMBLE = PreambleCodec.INSTANCE;

  private final boolean isForDigest;
  private boolean staysInThisJvm;
  private StaticObjects known = new StaticObjects();
  /** The counters of the classes so far, each with the value that has been written. */
  private final Map<StaticField, Long> counts = new LinkedHashMap<>();
  /** Null while there is nothing to say of the batch's classes. */
  private Preamble preamble;
  /** The next object to be written, if it is to be copied without a look at static fields. */
  private Object nextCopied;

  public StaticsWriter(boolean isForDigest) {
    this.isForDigest = isForDigest;
  }

  public StaticObjects known() {
    return known;
  }

  /** For a copy that shares all constants and singletons, and has no preamble. */
  public void stayInThisJvm() {
    staysInThisJvm = true;
  }

  /** Forgets what it has seen of static fields, which may have changed. */
  public void lookAgain() {
    known = new StaticObjects();
  }

  /** Whether {@link #constantCodec} has to be asked about the objects of a class. */
  public boolean mayBeConstant(Class<?> type) {
    return known.mayInclude(type) || type == StaticState.class;
  }

  /** The codec for a constant or a singleton, or null for an object that is written like any other. */
  public Codec constantCodec(Object object) {
    if (object == nextCopied) {
      nextCopied = null;
      return null;
    }
    Codec codec = object instanceof StaticState ? StaticStateCodec.INSTANCE : codecFor(object, known.placeOf(object));
    return codec != null && staysInThisJvm ? SharedCodec.INSTANCE : codec;
  }

  private Codec codecFor(Object object, Place place) {
    if (place == null) {
      return null;
    }
    // A digest is of what an object is, wherever it happens to be kept.
    switch (place.kind) {
      case CONSTANT: return ConstantCodec.INSTANCE;
      case RECIPE: return RecipeCodec.INSTANCE;
      case SINGLETON: return isForDigest ? null : SingletonCodec.INSTANCE;
      case LITERAL: return isForDigest ? null : LiteralCodec.INSTANCE;
      default:
        return isForDigest && object.getClass() != Object.class || !staysInThisJvm && isRefused(object)
            ? null : HeldValueCodec.INSTANCE;
    }
  }

  /** Half of most graphs is strings, so they have a shorter way. This codec's record leads to nothing but strings. */
  public Codec stringCodec(String text) {
    if (known.isInFinalField(text) && known.mayInclude(String.class)) {
      return constantCodec(text);
    }
    return !isForDigest && Literals.include(text) ? LiteralCodec.INSTANCE : null;
  }

  /** Notes that the stream names a class, whose counters and settings then go into the preamble. */
  public void mention(Class<?> type) {
    if (staysInThisJvm || isForDigest || Jdk.owns(type)) {
      return;
    }
    Literals.noteThoseOf(type);
    UsedFields used = known.usedBy(type);
    for (StaticField field : used.countedUp) {
      counts.putIfAbsent(field, null);
    }
    if (!used.settings.isEmpty()) {
      preamble().settings.addAll(used.settings);
    }
  }

  /** What to write with {@link #PREAMBLE} ahead of the records since the last call, or null. */
  public Object takePreamble() {
    // Another library's pickler keeps one writer for all its dumps, and the program may have counted on since the last.
    for (Map.Entry<StaticField, Long> written : counts.entrySet()) {
      Long count = written.getKey().count();
      if (count != null && !count.equals(written.setValue(count))) {
        preamble().counts.put(written.getKey(), count);
      }
    }
    Preamble taken = preamble;
    preamble = null;
    return taken;
  }

  Preamble preamble() {
    if (preamble == null) {
      preamble = new Preamble();
    }
    return preamble;
  }

  /** For the first reference of a record that names a singleton or a constant, and has a copy of it too. */
  Object asCopy(Object object) {
    nextCopied = object;
    return object;
  }

  static boolean isRefused(Object object) {
    return Chooser.usualOf(Codecs.of(object.getClass())) instanceof RefusedCodec;
  }
}
