package cloudpicklejx.codec;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.Output;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * How objects of one class are written and rebuilt.
 *
 * <p>Loading has three steps, so that neither cycles nor depth need recursion: {@link #create} an
 * object, {@link #fill} it without running any of its code, and {@link #finish} it, if it needs code
 * run, once what it refers to is finished.
 */
public abstract class Codec {
  /** A class name, or a name starting with '#' where the class is the JDK's own choice. */
  public final String name;
  /** The class that the loading JVM must have, or null. */
  public final Class<?> type;
  private volatile byte[] layout;
  /** Another layout, and its codec. One message after another has the same. */
  private volatile Map.Entry<byte[], Codec> lastAdapted;

  protected Codec(Class<?> type) {
    this.name = type.getName();
    this.type = type;
  }

  protected Codec(String name) {
    this.name = name;
    this.type = null;
  }

  public void write(Object object, RecordWriter out) throws Throwable {
    throw new UnsupportedOperationException(name + " has a codec that only reads");
  }

  /** The object, complete or as an empty shell; null if only {@link #finish} can make it. */
  public Object create(RecordReader in) throws Throwable {
    return null;
  }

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

  /** What loading needs to know beyond the three steps. Only ordinary objects and arrays have any. */
  public enum Trait {
    /** {@link #create} runs a constructor, which has its place among the hooks. */
    CONSTRUCTS,
    /** {@link #finish} runs a hook, before which no field may be set. */
    HOOKED,
    /** {@link #finish} runs a hook from outside java.base, which asks for the object's children itself. */
    LEADS,
    /** {@link #finish} leaves some of the object's children until the walk is over. */
    PUTS_OFF,
    /** Loading runs application code that may depend on when it runs. */
    RUNS_APPLICATION_CODE,
    /** The JDK's own streams set the fields only after all that they refer to has been read. */
    LANDS_LAST,
    /** The JDK's own streams add the elements one by one, and {@link #finish} can do the same. */
    GROWS,
    /** Application code may hash or compare it by what its fields hold. */
    KEY_BY_VALUE,
    /** A hook that is handed this object is likely to copy the elements out. */
    SEQUENCE,
    /** {@link #finish} may put an object that a hook made in the place of one that the record refers to. */
    SUPERSEDES
  }

  public boolean has(Trait trait) {
    return false;
  }

  /** Immutable or by name: writing it again in a later dump loses nothing, and a copy may share it. */
  public boolean isValue() {
    return false;
  }

  /** Whether {@link #choose} and {@link #replace} never change anything. Only a hint, for speed. */
  public boolean isUniform() {
    return false;
  }

  /** The codec for this one object, where that depends on more than its class. */
  public Codec choose(Object object, RecordWriter out) {
    return this;
  }

  /** The codec that reads these records in a load in which the hooks of these classes run. */
  public Codec beside(List<Class<?>> hooked) {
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
    byte[] other = Arrays.copyOfRange(stored, from, from + length);
    Map.Entry<byte[], Codec> adapted = lastAdapted;
    if (adapted == null || !Arrays.equals(adapted.getKey(), other)) {
      lastAdapted = adapted = Map.entry(other, adapt(new Input(other)));
    }
    return adapted.getValue();
  }
}
