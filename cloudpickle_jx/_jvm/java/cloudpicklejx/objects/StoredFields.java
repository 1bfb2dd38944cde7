package cloudpicklejx.objects;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.read.RecordReader;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;

/** What readFields hands to a hook. */
public final class StoredFields extends ObjectInputStream.GetField {
  private final SerialLayer layer;
  private final long[] bits;
  private final Object[] objects;

  public StoredFields(SerialLayer layer, RecordReader in) {
    this.layer = layer;
    InstanceField[] slots = layer.fields.slots;
    bits = new long[slots.length];
    objects = new Object[slots.length];
    for (int i = 0; i < slots.length; i++) {
      if (slots[i].width == 0) {
        objects[i] = in.take();
      } else {
        bits[i] = in.readBits(slots[i].width);
      }
    }
  }

  @Override
  public ObjectStreamClass getObjectStreamClass() {
    return ObjectStreamClass.lookup(layer.owner);
  }

  @Override
  public boolean defaulted(String name) {
    if (layer.fields.indexOf(name) >= 0) {
      return false;
    }
    if (layer.declared.indexOf(name) < 0) {
      throw new IllegalArgumentException("no such field " + name);
    }
    return true;
  }

  @Override
  public long get(String name, long fallback) {
    return defaulted(name) ? fallback : bits[layer.fields.indexOf(name)];
  }

  @Override
  public Object get(String name, Object fallback) {
    return defaulted(name) ? fallback : objects[layer.fields.indexOf(name)];
  }

  @Override public boolean get(String name, boolean fallback) { return get(name, fallback ? 1L : 0L) != 0; }
  @Override public byte get(String name, byte fallback) { return (byte) get(name, (long) fallback); }
  @Override public char get(String name, char fallback) { return (char) get(name, (long) fallback); }
  @Override public short get(String name, short fallback) { return (short) get(name, (long) fallback); }
  @Override public int get(String name, int fallback) { return (int) get(name, (long) fallback); }

  @Override
  public float get(String name, float fallback) {
    return Float.intBitsToFloat(get(name, Float.floatToRawIntBits(fallback)));
  }

  @Override
  public double get(String name, double fallback) {
    return Double.longBitsToDouble(get(name, Double.doubleToRawLongBits(fallback)));
  }
}
