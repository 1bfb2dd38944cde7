package cloudpicklejx.objects;

import cloudpicklejx.access.Access;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Layer;
import cloudpicklejx.codec.PlainLayer;
import java.util.List;

/** How streams of format versions 1 and 2 load the plain superclasses of a Serializable class. */
public interface EarlierSuperclasses {
  /** By name, so that nothing current depends on that code. */
  static EarlierSuperclasses load() {
    return (EarlierSuperclasses) Access.construct("cloudpicklejx.version2.Superclasses");
  }

  /** @param hasMarks whether a count before each reference says if it was stored */
  Layer layer(Class<?> lowest, List<PlainLayer> parts, boolean hasMarks);

  /** The codec to use in a load in which these classes have reading hooks. */
  Codec beside(Codec codec, List<Class<?>> hooked);
}
