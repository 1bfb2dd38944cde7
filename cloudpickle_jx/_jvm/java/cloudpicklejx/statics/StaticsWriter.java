package cloudpicklejx.statics;

import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Codecs;
import cloudpicklejx.jdk.Chooser;
import cloudpicklejx.jdk.RefusedCodec;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The constants and the static state of one dump. */
public final class StaticsWriter {
  final ConstantFinder finder = new ConstantFinder();

  boolean isWritingState;

  private final Predicate<Object> canWrite;
  private final boolean isForDigest;
  private boolean staysInThisJvm;
  /** Half of most graphs is strings, so they have a shorter way. */
  private Candidates strings;
  /** The classes with state that the dump has met. Those from {@code statesTaken} on are not written yet. */
  private final List<ClassState> states = new ArrayList<>();

  private int statesTaken;
  private Map<Object, ConstantState> constantStates;

  /** @param canWrite whether an object could be written without a refusal */
  public StaticsWriter(Predicate<Object> canWrite, boolean isForDigest) {
    this.canWrite = canWrite;
    this.isForDigest = isForDigest;
  }

  /** For a copy that shares all constants, and takes no state. */
  public void stayInThisJvm() {
    staysInThisJvm = true;
  }

  /** Forgets what it has seen of static fields, which may have changed. */
  public void lookAgain() {
    finder.forget();
    strings = null;
  }

  /** Whether {@link #constantCodec} has to be asked about the objects of a class. */
  public boolean mayBeConstant(Class<?> type) {
    return finder.mayBeConstant(type);
  }

  /** The codec that names a constant, or null for an object that is copied. */
  public Codec constantCodec(Object object) {
    Place place = finder.placeOf(object);
    if (place == null) {
      return null;
    }
    if (staysInThisJvm) {
      return SharedCodec.INSTANCE;
    }
    // Where a value happens to be kept may differ between JVMs, and says nothing about the value.
    if (isForDigest && (place.kind == Place.Kind.LITERAL || place.kind == Place.Kind.VALUE)
        && object.getClass() != Object.class) {
      return null;
    }
    switch (place.kind) {
      case MARKER: return ConstantCodec.INSTANCE;
      case LITERAL: return LiteralCodec.INSTANCE;
      case RECIPE: return RecipeCodec.INSTANCE;
      case VALUE: return isRefused(object) ? null : HeldValueCodec.INSTANCE;
      default: return stateOf(object, place).codec;
    }
  }

  /** As {@link #constantCodec}, without {@link #mayBeConstant} first. Its record leads to nothing but strings. */
  public Codec stringCodec(String text) {
    if (strings == null) {
      finder.mayBeConstant(String.class);
      strings = Candidates.of(String.class);
    }
    if (strings.fieldHolding(text) != null) {
      return constantCodec(text);
    }
    return !isForDigest && Literals.include(text) ? LiteralCodec.INSTANCE : null;
  }

  /** Notes that the stream names a class. The static state that it depends on is then to travel. */
  public void mention(Class<?> type) {
    // The state's own record names classes too, and what those depend on is a step too far.
    if (staysInThisJvm || isForDigest || isWritingState) {
      return;
    }
    finder.catchUp();
    Literals.noteThoseOf(type);
    for (ClassState state : Dependencies.of(type).states()) {
      if (!states.contains(state)) {
        states.add(state);
      }
    }
  }

  /** What to write with {@link Statics#STATE} for the classes mentioned since the last call, or null. */
  public Object takeState() {
    if (statesTaken == states.size()) {
      return null;
    }
    ClassState[] taken = states.subList(statesTaken, states.size()).toArray(new ClassState[0]);
    statesTaken = states.size();
    return taken;
  }

  ConstantState stateOf(Object constant, Place place) {
    if (constantStates == null) {
      constantStates = new IdentityHashMap<>(8);
    }
    ConstantState state = constantStates.get(constant);
    if (state == null) {
      state = new ConstantState(constant, place, finder, canWrite);
      constantStates.put(constant, state);
    }
    return state;
  }

  static boolean isRefused(Object object) {
    return Chooser.usualOf(Codecs.of(object.getClass())) instanceof RefusedCodec;
  }
}
