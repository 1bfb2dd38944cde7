package cloudpicklejx.codec;

import cloudpicklejx.io.Output;

/**
 * What a codec writes one object's record to: bytes, and references to other objects, which are called its targets.
 *
 * <p>Targets are written after the codec has returned, unless it calls {@link #flush}.
 */
public abstract class RecordWriter {
  public final Output data = new Output(0);

  /** The rest of a record, written once the targets named so far are complete. */
  public interface Step {
    void run(RecordWriter out) throws Throwable;
  }

  public abstract void writeReference(Object target);

  /** Refers to a copy of the target that nothing else will refer to. */
  public abstract void writeUnshared(Object target);

  public abstract void writeReferences(Object[] elements, int count);

  /** For a hash table, whose order a digest ignores. Each entry is {@code stride} of the items. */
  public abstract void writeUnordered(Object[] items, int stride);

  public abstract int referenceCount();

  /** Whether the open record names an object that is not written yet. */
  public abstract boolean hasTargets();

  /** The codec returns right after this call. */
  public abstract void then(Step rest);

  /** Whether the records are for a digest, which leaves out capacities and counts of modifications. */
  public abstract boolean isForDigest();

  /** The thread that asked for the dump. Deep hooks may run on another. */
  public abstract Thread caller();

  /** Writes the open record's targets, and all that they lead to, before it returns. */
  public abstract void flush();

  /** Notes that the stream needs a class, and returns its name. */
  public abstract String mention(Class<?> type);

  /** Has the keys of a hash table keep their buckets. The items are keys and values in turn. */
  public abstract void keepBuckets(Object table, Object[] items, Bucketing bucketing, int buckets);

  /** The object's number in the stream, or 0 if it has not been written as itself. */
  public abstract int nodeOf(Object object);

  /** Whether Python holds an object, and has been given it with records that are already handed over. */
  public abstract boolean isRootOfEarlierBatch(Object object);

  /** Whether the object itself would be refused, whatever it refers to. */
  public abstract boolean refuses(Object object);

  /** The dump's one object of this class, in which a package of codecs keeps what it knows across records. */
  public abstract <T> T shared(Class<T> type);

  public final void writeClass(Class<?> type) {
    data.writeString(mention(type));
  }

  public final void writeClasses(Class<?>[] types) {
    data.writeCount(types.length);
    for (Class<?> type : types) {
      writeClass(type);
    }
  }
}
