package cloudpicklejx.write;

import cloudpicklejx.io.Memory;
import cloudpicklejx.jdk.ProxyCodec;

/** One object that the Python side has to write, as Python sees it. */
public final class External {
  public final int node;
  public Object object;
  /** The earlier dump that has it and its node there, or null. */
  public final int[] earlier;
  /** The position of its reducer, or -1. */
  public final int reducer;

  public External(int node, Object object, int[] earlier, int reducer) {
    this.node = node;
    this.object = object;
    this.earlier = earlier;
    this.reducer = reducer;
  }

  public boolean isLargeArray() {
    return reducer < 0 && object.getClass().isArray();
  }

  /** Keeps a large array's contents as they are now. */
  void freeze() {
    if (earlier == null && isLargeArray() && !(object instanceof Object[])) {
      object = Memory.duplicate(object);
    }
  }

  /** Empty unless the object is a Python one. */
  public Class<?>[] pythonInterfaces() {
    return ProxyCodec.isPythonObject(object) ? object.getClass().getInterfaces() : new Class<?>[0];
  }

  /** For a Python object: see {@link ProxyCodec#nativeRecordOf}. */
  public long nativeRecord() {
    return ProxyCodec.nativeRecordOf(object);
  }

  /** Whether this is the Java face of the given Python proxy. */
  public boolean isFaceOf(Object proxy) {
    return proxy == object;
  }
}
