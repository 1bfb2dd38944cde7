package cloudpicklejx.staticcodecs;

import cloudpicklejx.Jdk;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.io.IntList;
import cloudpicklejx.staticcodecs.PreambleCodec.Kind;
import cloudpicklejx.staticcodecs.PreambleCodec.Note;
import cloudpicklejx.statics.Holdings;
import cloudpicklejx.statics.Place;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.StaticObjects;
import cloudpicklejx.statics.UsedFields;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The constants, singletons, counters and settings of one dump. */
public final class StaticsWriter {
  /** Writes what {@link #takePreamble} returns. */
  public static final Codec PREAMBLE = PreambleCodec.INSTANCE;

  StaticObjects known = new StaticObjects();
  /** For the preamble of the batch. */
  List<Note> notes = new ArrayList<>();
  /** Null until a singleton is written. */
  SingletonParts singletonParts;
  /** The next object to be written, if it is to be copied without a look at static fields. */
  Object nextCopied;

  private final boolean isForDigest;
  private boolean staysInThisJvm;
  /** The counters of the classes so far, each with the value that has been written. */
  private final Map<StaticField, Long> counts = new LinkedHashMap<>();
  private final Set<StaticField> settings = new HashSet<>();

  public StaticsWriter(boolean isForDigest) {
    this.isForDigest = isForDigest;
  }

  /** For a copy that has constants as externals, has singletons like other objects, and has no preamble. */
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
    Place place = object == nextCopied ? null : known.placeOf(object);
    nextCopied = object == nextCopied ? null : nextCopied;
    if (place == null) {
      return object instanceof StaticState ? StaticStateCodec.INSTANCE : null;
    }
    if (staysInThisJvm) {
      return place.kind == Place.Kind.SINGLETON || object instanceof String ? null : ExternalCodec.INSTANCE;
    }
    // A digest is of what an object is, wherever it happens to be kept.
    switch (place.kind) {
      case CONSTANT: return ConstantCodec.INSTANCE;
      case RECIPE: return RecipeCodec.INSTANCE;
      case SINGLETON: return isForDigest ? null : SingletonCodec.INSTANCE;
      case LITERAL: return isForDigest ? null : StaticCodecs.LITERAL;
      default:
        return isForDigest && object.getClass() != Object.class || Reach.isRefused(object.getClass())
            ? null : HeldValueCodec.INSTANCE;
    }
  }

  /** Half of most graphs is strings, so they have a shorter way. This codec's record leads to nothing but strings. */
  public Codec stringCodec(String text) {
    if (isForDigest || !known.isInFinalField(text)) {
      return null;
    }
    boolean isInterned = new String(text).intern() == text;
    return isInterned ? StaticCodecs.LITERAL : mayBeConstant(String.class) ? constantCodec(text) : null;
  }

  /** Notes that the stream names a class, whose counters and settings then go into the preamble. */
  public void mention(Class<?> type) {
    if (staysInThisJvm || isForDigest || Jdk.owns(type)) {
      return;
    }
    Holdings.addLiteralsOf(type);
    UsedFields used = UsedFields.of(type);
    for (StaticField field : used.countedUp) {
      counts.putIfAbsent(field, null);
    }
    for (StaticField field : used.settings) {
      if (settings.add(field)) {
        note(Kind.SETTING, field, field.spelledValue());
      }
    }
  }

  void note(Kind kind, StaticField field, String text) {
    notes.add(new Note(kind, field, text, null, null));
  }

  /** What to write with {@link #PREAMBLE} ahead of the records since the last call, or null. */
  public Object takePreamble(SingletonParts.Graph graph, IntList roots, int firstNewRoot) {
    // Another library's pickler keeps one writer for all its dumps, and the program may have counted on since the last.
    for (Map.Entry<StaticField, Long> written : counts.entrySet()) {
      Long count = written.getKey().count();
      if (count != null && !count.equals(written.setValue(count))) {
        note(Kind.COUNTER, written.getKey(), count.toString());
      }
    }
    if (singletonParts != null) {
      singletonParts.noteShared(graph, IntStream.range(firstNewRoot, roots.size()).map(roots::get).toArray(), this);
    }
    List<Note> taken = notes;
    notes = new ArrayList<>();
    return taken.isEmpty() ? null : taken;
  }
}
