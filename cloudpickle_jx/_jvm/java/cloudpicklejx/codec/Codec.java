package cloudpicklejx.codec;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.Output;
import cloudpicklejx.read.RecordReader;
import cloudpicklejx.write.GraphWriter;
import cloudpicklejx.write.RecordWriter;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * How objects of one class are written and rebuilt.
 *
 * <p>Loading has three steps, so that neither cycles nor depth need recursion: {@link #create}
 * every object, {@link #fill} every object without running any of its code, then {@link #finish}
 * those that need code run, in dependency order.
 */
public abstract class Codec {
  private static final AtomicInteger COUNT = new AtomicInteger();
  private static final InstanceField[] NO_SLOTS = {};

  /** A class name, or a name starting with '#' where the class is the JDK's own choice. */
  public final String name;
  /** The class that the loading JVM must have, or null. */
  public final Class<?> type;

  private final AtomicInteger number = new AtomicInteger();
  private volatile byte[] layout;

  public Codec(Class<?> type) {
    this.name = type.getName();
    this.type = type;
  }

  public Codec(String name) {
    this.name = name;
    this.type = null;
  }

  public abstract void write(Object object, RecordWriter out) throws Throwable;

  /** The object, complete or as an empty shell; null if only {@link #finish} can make it. */
  public abstract Object create(RecordReader in) throws Throwable;

  public void fill(Object shell, RecordReader in) {}

  /** Returns the final object. */
  public Object finish(Object shell, RecordReader in) throws Throwable {
    return shell;
  }

  public boolean needsFinish() {
    return false;
  }

  /** Whether {@link #finish} may return something other than the shell. */
  public boolean resolves() {
    return false;
  }

  /** Whether there is no shell at all. */
  public boolean isBuiltLate() {
    return false;
  }

  /** Whether application code expects to run before its children are read, as in the JDK. */
  public boolean leadsChildren() {
    return false;
  }

  /** Whether application code may hash or compare it by what its fields refer to. */
  public boolean isKeyByValue() {
    return false;
  }

  /** Whether a hook that is handed this object is likely to copy the elements out. */
  public boolean isSequence() {
    return false;
  }

  /** Immutable or by name: writing it again in a later dump loses nothing. */
  public boolean isValue() {
    return false;
  }

  /** The fields that {@link #write} is likely to follow. Only a hint, for speed. */
  public InstanceField[] referenceSlots() {
    return NO_SLOTS;
  }

  /** Whether {@link #choose} and {@link #replace} never change anything. Only a hint, for speed. */
  public boolean isUniform() {
    return false;
  }

  /** The codec for this one object, where that depends on more than its class. */
  public Codec choose(Object object, GraphWriter writer) {
    return this;
  }

  /** What is written in the object's place. */
  public Object replace(Object object) throws Throwable {
    return object;
  }

  /** Describes what {@link #write} writes, so that a changed class is noticed. */
  public void describe(Output out) {}

  /** A codec that reads records written under another layout. */
  public Codec adapt(Input stored) {
    throw LoadFailure.changed(type, "it is now another kind of class");
  }

  /** Unique among the codecs that write, and small, so that it can index an array. */
  public final int number() {
    if (number.get() == 0) {
      number.compareAndSet(0, COUNT.incrementAndGet());
    }
    return number.get();
  }

  public final byte[] layout() {
    if (layout == null) {
      Output out = new Output();
      describe(out);
      layout = out.toArray();
    }
    return layout;
  }

  public final Codec reading(byte[] stored, int from, int length) {
    if (Arrays.equals(layout(), 0, layout().length, stored, from, from + length)) {
      return this;
    }
    return adapt(new Input(Arrays.copyOfRange(stored, from, from + length)));
  }
}
