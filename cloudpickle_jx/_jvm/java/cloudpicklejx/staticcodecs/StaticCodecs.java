package cloudpicklejx.staticcodecs;

import cloudpicklejx.access.Access;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;

/** Finds this package's codecs by the names that streams use. */
public final class StaticCodecs {
  /** A string literal. Code such as {@code mode == FAST} needs it interned again. */
  static final Codec LITERAL =
      new Codec("#literal") {
        @Override
        public boolean isValue() {
          return true;
        }

        @Override
        public void write(Object object, RecordWriter out) {
          out.data.writeString((String) object);
        }

        @Override
        public Object create(RecordReader in) {
          return in.readString().intern();
        }
      };

  private StaticCodecs() {}

  /** Null for a name that is not this package's. */
  public static Codec named(String name) {
    switch (name) {
      case "#literal": return LITERAL;
      case "#preamble": return PreambleCodec.INSTANCE;
      case "#constant": return ConstantCodec.INSTANCE;
      case "#held-value": return HeldValueCodec.INSTANCE;
      case "#recipe": return RecipeCodec.INSTANCE;
      case "#sole-instance": return SingletonCodec.INSTANCE;
      case "#static-state": return StaticStateCodec.INSTANCE;
      case "#statics": return (Codec) Access.construct("cloudpicklejx.version2.StateCodec");
      case "#singleton": case "#singleton-twin":
        return (Codec) Access.construct("cloudpicklejx.version2.SingletonCodec", name);
      default: return null;
    }
  }
}
