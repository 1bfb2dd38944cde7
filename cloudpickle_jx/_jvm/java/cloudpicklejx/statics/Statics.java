package cloudpicklejx.statics;

import cloudpicklejx.codec.Codec;
import java.util.List;

/** What the rest of the helper needs of this package, apart from one dump or one load. */
public final class Statics {
  /** Writes what {@link StaticsWriter#takeState} returns. */
  public static final Codec STATE = new StateCodec();

  private static final List<Codec> CODECS =
      List.of(
          STATE, ConstantCodec.INSTANCE, LiteralCodec.INSTANCE, HeldValueCodec.INSTANCE,
          SingletonCodec.WITH_FIELDS, SingletonCodec.WITH_TWIN, RecipeCodec.INSTANCE);

  private Statics() {}

  /** The codec of this package that has the name, or null. */
  public static Codec codecNamed(String name) {
    for (Codec codec : CODECS) {
      if (codec.name.equals(name)) {
        return codec;
      }
    }
    return null;
  }
}
