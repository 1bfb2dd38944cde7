package cloudpicklejx.objects;

import cloudpicklejx.io.Input;
import cloudpicklejx.io.Output;
import cloudpicklejx.read.RecordReader;
import cloudpicklejx.write.RecordWriter;

/** The part of an object that one class of its hierarchy contributes. */
public abstract class Layer {
  public final Class<?> owner;

  public Layer(Class<?> owner) {
    this.owner = owner;
  }

  public abstract void write(Object object, RecordWriter out) throws Throwable;

  /** Like {@link #finish}, this leaves the reader just past the layer. */
  public abstract void fill(Object shell, RecordReader in);

  public abstract void finish(Object shell, RecordReader in) throws Throwable;

  public abstract boolean needsFinish();

  public abstract void describe(Output out);

  /** This layer, as it reads what the stored description wrote. */
  public abstract Layer adapt(Input stored);
}
