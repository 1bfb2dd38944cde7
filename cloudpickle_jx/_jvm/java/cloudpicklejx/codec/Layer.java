package cloudpicklejx.codec;

import cloudpicklejx.io.Output;
import java.util.function.Consumer;

/** The part of an object that one class of its hierarchy contributes. */
public abstract class Layer {
  /** How a layer's state is stored. Streams hold the ordinals, so new kinds go at the end. */
  public enum Kind {
    /** Every field of a class that is not Serializable. */
    PLAIN,
    /** By the serialization contract. */
    SERIAL,
    /** The contents of a JDK collection. It stands for the classes above it too. */
    CONTAINER,
    /** What format version 2 wrote in the place of {@link #SUPERCLASSES}. */
    FIELD_BY_FIELD,
    /** Every field of a Serializable class, whatever its hooks would do. */
    CONTRACT_IGNORED,
    /** Chosen fields of a JDK class. It stands for the classes above it too. */
    CHOSEN_FIELDS,
    /** What one of the JDK's lists of listeners holds. */
    LISTENERS,
    /** All the plain superclasses of a Serializable class, which are set only once its hooks have run. */
    SUPERCLASSES
  }

  public final Class<?> owner;
  public final Kind kind;

  protected Layer(Class<?> owner, Kind kind) {
    this.owner = owner;
    this.kind = kind;
  }

  public void write(Object object, RecordWriter out) throws Throwable {
    throw new UnsupportedOperationException("this layer only reads");
  }

  /** Sets what it can with no code run. Like {@link #finish}, this leaves the reader just past the layer. */
  public abstract void fill(Object shell, RecordReader in);

  /** Finishes what the layer refers to, and runs its code if it {@link #needsFinish}. */
  public void finish(Object shell, RecordReader in) throws Throwable {
    fill(shell, in);
  }

  public boolean needsFinish() {
    return false;
  }

  /**
   * Called before the object's first reading hook, with a reader at the start of the record, which it must not move.
   * If the result is not null, it is called after the last hook, with a reader at the start of this layer.
   */
  public Consumer<RecordReader> watchHooks(Object shell, RecordReader record) {
    return null;
  }

  /** Whether an object that a hook has made may take the place of one that the layer refers to. */
  public boolean supersedes() {
    return false;
  }

  public void describe(Output out) {}

  /** Whether the JDK makes it an error for the object to change while its elements are written. */
  public boolean isFailFast() {
    return false;
  }

  /** A number that changes with the object, if it {@link #isFailFast}. */
  public int modifications(Object object) {
    return 0;
  }
}
