package peer;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import org.objenesis.strategy.StdInstantiatorStrategy;

/** Kryo with its defaults, which keep sharing, set up once and reached by one call each way. */
public final class KryoPeer {
  private final Kryo kryo = new Kryo();
  private final Output output = new Output(4096, -1);

  public KryoPeer() {
    // Without this, only classes with a constructor that takes nothing can be read.
    kryo.setInstantiatorStrategy(new Kryo.DefaultInstantiatorStrategy(new StdInstantiatorStrategy()));
    // Without this, an inner class's copy has lost its outer object.
    kryo.getFieldSerializerConfig().setIgnoreSyntheticFields(false);
  }

  public byte[] dump(Object object) {
    output.clear();
    kryo.writeClassAndObject(output, object);
    return output.toBytes();
  }

  public Object load(byte[] bytes) {
    return kryo.readClassAndObject(new Input(bytes));
  }

  public Object copy(Object object) {
    return kryo.copy(object);
  }
}
