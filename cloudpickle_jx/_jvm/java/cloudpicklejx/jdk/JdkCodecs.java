package cloudpicklejx.jdk;

import cloudpicklejx.Jdk;
import cloudpicklejx.Refusal;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.iterators.HashIteratorCodec;
import cloudpicklejx.iterators.HeldEntries;
import cloudpicklejx.iterators.HeldEntryCodec;
import cloudpicklejx.iterators.OrderedIteratorCodec;
import java.io.Serializable;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;

/** Finds the codec for a JDK class that needs one of its own, or for a subclass of such a class. */
public final class JdkCodecs {
  private JdkCodecs() {}

  /** Null for a class that is copied layer by layer, if at all. */
  public static Codec covering(Class<?> type) {
    if (ThreadLocal.class.isAssignableFrom(type)) {
      return new ThreadLocalCodec(type);
    }
    if (HeldEntryCodec.covers(type)) {
      return HeldEntryCodec.INSTANCE;
    }
    if (Map.Entry.class.isAssignableFrom(type) && Policy.isEntryInsideMap(type)) {
      throw new Refusal(
          "it is an entry inside a map, and a copy would not write through to the map's copy"
              + " (Map.entry(key, value) is one that stands alone)");
    }
    if (type == HeldEntries.Tie.class) {
      return HeldEntries.TIE_CODEC;
    }
    if (WeakReference.class.isAssignableFrom(type) || SoftReference.class.isAssignableFrom(type)) {
      return new ReferenceCodec(type);
    }
    if (ReferenceQueue.class.isAssignableFrom(type)) {
      return new ReferenceQueueCodec(type);
    }
    for (Class<?> base : List.of(CompletableFuture.class, FutureTask.class)) {
      if (base.isAssignableFrom(type)) {
        return new FutureCodec(type, base);
      }
    }
    if (HashIteratorCodec.covers(type)) {
      return HashIteratorCodec.INSTANCE;
    }
    if (ClassLoader.class.isAssignableFrom(type)) {
      return NamedCodec.named("#class-loader");
    }
    return Jdk.owns(type) ? coveringJdkClass(type) : null;
  }

  private static Codec coveringJdkClass(Class<?> type) {
    Codec named = NamedCodec.covering(type);
    if (named != null) {
      return named;
    }
    if (Buffer.class.isAssignableFrom(type)) {
      return BufferCodec.INSTANCE;
    }
    if (OrderedIteratorCodec.covers(type)) {
      return new OrderedIteratorCodec(type);
    }
    if (type.getName().startsWith("java.util.TreeMap$") && type.getName().endsWith("EntrySetView")) {
      return PartsCodec.named(BaseModuleCodecs.ALL, BaseModuleCodecs.RANGE_ENTRIES);
    }
    // Going by package leaves the lists unloaded in most programs, and a trimmed runtime has no images.
    switch (Serializable.class.isAssignableFrom(type) ? "" : type.getPackageName()) {
      case "java.awt.image": case "sun.awt.image":
        return PartsCodec.covering(ImageCodecs.ALL, type);
      case "java.lang.invoke": case "java.lang.reflect": case "java.security": case "java.util.regex":
      case "sun.reflect.generics.reflectiveObjects":
        return PartsCodec.covering(BaseModuleCodecs.ALL, type);
      case "sun.management": case "com.sun.management.internal":
        return PartsCodec.covering(ManagementBeans.ALL, type);
      default:
        return null;
    }
  }

  /** The codec for records whose name starts with '#'. */
  public static Codec named(String name) {
    switch (name) {
      case BufferCodec.NAME: return BufferCodec.INSTANCE;
      case HashIteratorCodec.NAME: return HashIteratorCodec.INSTANCE;
      case HeldEntries.NAME: return HeldEntries.TIE_CODEC;
      case HeldEntryCodec.NAME: return HeldEntryCodec.INSTANCE;
      case LinkedViewCodec.NAME: return LinkedViewCodec.INSTANCE;
      case ManagementBeans.NAME: return PartsCodec.named(ManagementBeans.ALL, name);
      case PerThreadMapCodec.NAME: return PerThreadMapCodec.INSTANCE;
      case ProxyCodec.NAME: return ProxyCodec.INSTANCE;
      case ProxyCodec.RESOLVING_NAME: return ProxyCodec.RESOLVING;
      default:
        if (name.startsWith(ImageCodecs.PREFIX)) {
          return PartsCodec.named(ImageCodecs.ALL, name);
        }
        return name.startsWith(BaseModuleCodecs.PREFIX) ? PartsCodec.named(BaseModuleCodecs.ALL, name)
                                                        : NamedCodec.named(name);
    }
  }
}
