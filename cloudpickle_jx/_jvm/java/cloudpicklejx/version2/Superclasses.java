package cloudpicklejx.version2;

import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Layer;
import cloudpicklejx.codec.PlainLayer;
import cloudpicklejx.objects.EarlierSuperclasses;
import java.util.List;

/** Gives plain superclasses back field by field, which is what the writers of these streams counted on. */
public final class Superclasses implements EarlierSuperclasses {
  /** {@link EarlierSuperclasses#load} calls this by reflection. */
  public Superclasses() {}

  @Override
  public Layer layer(Class<?> lowest, List<PlainLayer> parts, boolean hasMarks) {
    return new InheritedLayer(lowest, parts, hasMarks);
  }

  @Override
  public Codec beside(Codec codec, List<Class<?>> hooked) {
    return LentSuperclassCodec.beside(codec, hooked);
  }
}
