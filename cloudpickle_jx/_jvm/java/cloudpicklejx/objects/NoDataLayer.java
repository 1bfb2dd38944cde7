package cloudpicklejx.objects;

import cloudpicklejx.access.Access;
import cloudpicklejx.codec.Layer;
import cloudpicklejx.codec.RecordReader;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Modifier;

/** A Serializable superclass that the stream knows nothing of, and that has a hook for that case. */
final class NoDataLayer extends Layer {
  private final MethodHandle readObjectNoData;

  private NoDataLayer(Class<?> owner) {
    super(owner, Kind.SERIAL);
    readObjectNoData = Access.declaredMethod(owner, "readObjectNoData");
  }

  /** Null if the class has no such hook. */
  static Layer of(Class<?> owner) {
    try {
      int modifiers = owner.getDeclaredMethod("readObjectNoData").getModifiers();
      return Modifier.isPrivate(modifiers) && !Modifier.isStatic(modifiers) ? new NoDataLayer(owner) : null;
    } catch (NoSuchMethodException e) {
      return null;
    }
  }

  @Override
  public void fill(Object shell, RecordReader in) {}

  @Override
  public void finish(Object shell, RecordReader in) throws Throwable {
    readObjectNoData.invoke(shell);
  }

  @Override
  public boolean needsFinish() {
    return true;
  }
}
