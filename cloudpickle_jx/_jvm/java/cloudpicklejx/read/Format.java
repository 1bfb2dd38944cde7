package cloudpicklejx.read;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import cloudpicklejx.catalog.Codecs;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.staticcodecs.StaticCodecs;
import java.util.List;

/** Finds the codecs of one load. Each earlier version of the format has a subclass, in a package of its own. */
public class Format {
  static final int VERSION = 3;

  static Format of(int version) {
    return version >= VERSION ? new Format() : (Format) Access.construct("cloudpicklejx.version" + version + ".Format" + version);
  }

  protected Codec named(String name, Classes classes) {
    Codec ofStatics = name.startsWith("#") ? StaticCodecs.named(name) : null;
    return ofStatics != null ? ofStatics : Codecs.named(name, classes);
  }

  /** As {@link Codec#beside}, for a codec that fits the stream's layout already. */
  protected Codec beside(Codec codec, List<Class<?>> hooked) {
    return codec.beside(hooked);
  }
}
