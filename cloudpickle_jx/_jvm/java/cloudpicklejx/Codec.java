package cloudpicklejx;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * How objects of one class are written and rebuilt.
 *
 * <p>Loading has three steps, so that neither cycles nor depth need recursion: {@link #create}
 * every object, {@link #fill} every object without running any of its code, then {@link #finish}
 * those that need code run, in dependency order.
 */
abstract class Codec {
  private static final AtomicInteger COUNT = new AtomicInteger();
  private static final Slot[] NO_SLOTS = {};

  /** A class name, or a name starting with '#' where the class is the JDK's own choice. */
  final String name;
  /** The class that the loading JVM must have, or null. */
  final Class<?> type;

  private final AtomicInteger number = new AtomicInteger();
  private volatile byte[] layout;

  Codec(Class<?> type) {
    this.name = type.getName();
    this.type = type;
  }

  Codec(String name) {
    this.name = name;
    this.type = null;
  }

  abstract void write(Object object, RecordWriter out) throws Throwable;

  /** The object, complete or as an empty shell; null if only {@link #finish} can make it. */
  abstract Object create(RecordReader in) throws Throwable;

  void fill(Object shell, RecordReader in) {}

  /** Returns the final object. */
  Object finish(Object shell, RecordReader in) throws Throwable {
    return shell;
  }

  boolean needsFinish() {
    return false;
  }

  /** Whether {@link #finish} may return something other than the shell. */
  boolean resolves() {
    return false;
  }

  /** Whether there is no shell at all. */
  boolean isBuiltLate() {
    return false;
  }

  /** Whether application code expects to run before its children are read, as in the JDK. */
  boolean leadsChildren() {
    return false;
  }

  /** Whether application code may hash or compare it by what its fields refer to. */
  boolean isKeyByValue() {
    return false;
  }

  /** Whether a hook that is handed this object is likely to copy the elements out. */
  boolean isSequence() {
    return false;
  }

  /** Immutable or by name: writing it again in a later dump loses nothing. */
  boolean isValue() {
    return false;
  }

  /** The fields that {@link #write} is likely to follow. Only a hint, for speed. */
  Slot[] referenceSlots() {
    return NO_SLOTS;
  }

  /** Whether {@link #choose} and {@link #replace} never change anything. Only a hint, for speed. */
  boolean isUniform() {
    return false;
  }

  /** The codec for this one object, where that depends on more than its class. */
  Codec choose(Object object, GraphWriter writer) {
    return this;
  }

  /** What is written in the object's place. */
  Object replace(Object object) throws Throwable {
    return object;
  }

  /** Describes what {@link #write} writes, so that a changed class is noticed. */
  void describe(Output out) {}

  /** A codec that reads records written under another layout. */
  Codec adapt(Input stored) {
    throw LoadFailure.changed(type, "it is now another kind of class");
  }

  /** Unique among the codecs that write, and small, so that it can index an array. */
  final int number() {
    if (number.get() == 0) {
      number.compareAndSet(0, COUNT.incrementAndGet());
    }
    return number.get();
  }

  final byte[] layout() {
    if (layout == null) {
      Output out = new Output();
      describe(out);
      layout = out.toArray();
    }
    return layout;
  }

  final Codec reading(byte[] stored, int from, int length) {
    if (Arrays.equals(layout(), 0, layout().length, stored, from, from + length)) {
      return this;
    }
    return adapt(new Input(Arrays.copyOfRange(stored, from, from + length)));
  }
}
