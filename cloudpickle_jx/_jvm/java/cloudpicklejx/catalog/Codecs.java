package cloudpicklejx.catalog;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.Migration;
import cloudpicklejx.codec.ArrayCodec;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.EnumCodec;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.codec.PrimitiveArrayCodec;
import cloudpicklejx.codec.ScalarCodec;
import cloudpicklejx.io.Input;
import cloudpicklejx.jdk.Chooser;
import cloudpicklejx.jdk.JdkCodecs;
import cloudpicklejx.jdk.ProxyCodec;
import cloudpicklejx.jdk.RefusedCodec;
import cloudpicklejx.lambdas.LambdaCodec;
import cloudpicklejx.objects.Anatomy;
import cloudpicklejx.objects.ObjectCodec;
import java.lang.reflect.Proxy;

/** Picks the codec for a class. */
public final class Codecs {
  private static volatile Cache byClass = new Cache();

  private static final class Cache extends ClassValue<Codec> {
    @Override
    protected Codec computeValue(Class<?> type) {
      Codec usual;
      try {
        usual = choose(type);
      } catch (Refusal refusal) {
        usual = new RefusedCodec(type, refusal.getMessage());
      }
      return Chooser.around(type, usual);
    }
  }

  private Codecs() {}

  public static Codec of(Class<?> type) {
    return byClass.get(type);
  }

  /** For when the policy has changed. */
  public static void forgetAll() {
    byClass = new Cache();
  }

  public static Codec named(String name, Classes classes) {
    switch (name) {
      case ExternalCodec.NAME: return ExternalCodec.INSTANCE;
      case LambdaCodec.NAME: return LambdaCodec.finder(classes);
      default: return name.startsWith("#") ? JdkCodecs.named(name) : Chooser.usualOf(of(classes.find(name)));
    }
  }

  private static Codec choose(Class<?> type) {
    if (type == Migration.REMOVED) {
      // The objects of a class that migrate says has been removed load as null, whatever was stored of them.
      return new Codec(type) {
        @Override
        public Codec adapt(Input stored) {
          return this;
        }
      };
    }
    if (type.isArray()) {
      return type.getComponentType().isPrimitive()
          ? new PrimitiveArrayCodec(type)
          : new ArrayCodec(type);
    }
    if (Enum.class.isAssignableFrom(type)) {
      // A constant with a body has an anonymous class of its own.
      return type.isEnum() ? new EnumCodec(type) : of(type.getSuperclass());
    }
    if (ScalarCodec.covers(type)) {
      return new ScalarCodec(type);
    }
    if (Proxy.isProxyClass(type)) {
      return ProxyCodec.INSTANCE;
    }
    Codec lambda = LambdaCodec.isLambda(type) ? LambdaCodec.of(type) : null;
    if (lambda != null) {
      return lambda;
    }
    Codec special = JdkCodecs.covering(type);
    return special != null ? special : new ObjectCodec(Anatomy.of(type));
  }
}
