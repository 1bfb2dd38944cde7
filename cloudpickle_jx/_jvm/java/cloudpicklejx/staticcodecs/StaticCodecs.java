package cloudpicklejx.staticcodecs;

import cloudpicklejx.access.Access;
import cloudpicklejx.codec.Codec;
import java.util.List;
import java.util.Set;

/** Finds this package's codecs by the names that streams use. */
public final class StaticCodecs {
  private static final List<Codec> CURRENT =
      List.of(
          PreambleCodec.INSTANCE, ConstantCodec.INSTANCE, LiteralCodec.INSTANCE, HeldValueCodec.INSTANCE,
          RecipeCodec.INSTANCE, SingletonCodec.INSTANCE, StaticStateCodec.INSTANCE);

  private static final Set<String> OF_VERSION_2 = Set.of("#statics", "#singleton", "#singleton-twin");

  private StaticCodecs() {}

  /** Null for a name that is not this package's. */
  public static Codec named(String name) {
    for (Codec codec : CURRENT) {
      if (codec.name.equals(name)) {
        return codec;
      }
    }
    return OF_VERSION_2.contains(name) ? ofVersion2(name) : null;
  }

  private static Codec ofVersion2(String name) {
    try {
      Class<?> finder = Class.forName("cloudpicklejx.version2.StateCodec");
      return (Codec) finder.getMethod("codecNamed", String.class).invoke(null, name);
    } catch (ReflectiveOperationException e) {
      throw Access.unchecked(e);
    }
  }
}
