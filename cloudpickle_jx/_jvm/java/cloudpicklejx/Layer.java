package cloudpicklejx;

/** The part of an object that one class of its hierarchy contributes. */
abstract class Layer {
  final Class<?> owner;

  Layer(Class<?> owner) {
    this.owner = owner;
  }

  abstract void write(Object object, RecordWriter out) throws Throwable;

  /** Like {@link #finish}, this leaves the reader just past the layer. */
  abstract void fill(Object shell, RecordReader in);

  abstract void finish(Object shell, RecordReader in) throws Throwable;

  abstract boolean needsFinish();

  abstract void describe(Output out);

  /** This layer, as it reads what the stored description wrote. */
  abstract Layer adapt(Input stored);
}
