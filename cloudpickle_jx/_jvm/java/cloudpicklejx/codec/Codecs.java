package cloudpicklejx.codec;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Classes;
import cloudpicklejx.jdk.BufferCodec;
import cloudpicklejx.jdk.NamedCodec;
import cloudpicklejx.jdk.ProxyCodec;
import cloudpicklejx.jdk.ReferenceCodec;
import cloudpicklejx.jdk.RefusedCodec;
import cloudpicklejx.lambdas.LambdaCodec;
import cloudpicklejx.objects.Anatomy;
import cloudpicklejx.objects.ObjectCodec;
import cloudpicklejx.statics.Constants;
import java.lang.ref.Reference;
import java.lang.reflect.Proxy;
import java.nio.Buffer;

/** Picks the codec for a class. */
public final class Codecs {
  private static volatile Cache byClass = new Cache();

  private static final class Cache extends ClassValue<Codec> {
    @Override
    protected Codec computeValue(Class<?> type) {
      try {
        return choose(type);
      } catch (Refusal refusal) {
        return new RefusedCodec(type, refusal.getMessage());
      }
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
      case Constants.NAME: return Constants.CODEC;
      case ProxyCodec.NAME: return ProxyCodec.INSTANCE;
      case LambdaCodec.NAME: return LambdaCodec.finder(classes);
      case BufferCodec.NAME: return BufferCodec.INSTANCE;
      default: return name.startsWith("#") ? NamedCodec.named(name) : of(classes.find(name));
    }
  }

  private static Codec choose(Class<?> type) {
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
    if (Classes.isJdk(type)) {
      Codec named = NamedCodec.covering(type);
      if (named != null) {
        return named;
      }
      if (Buffer.class.isAssignableFrom(type)) {
        return BufferCodec.INSTANCE;
      }
      if (Reference.class.isAssignableFrom(type) && ReferenceCodec.covers(type)) {
        return new ReferenceCodec(type);
      }
    }
    return new ObjectCodec(Anatomy.of(type));
  }
}
