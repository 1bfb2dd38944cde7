package cloudpicklejx.objects;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.Primitives;
import cloudpicklejx.codec.RecordReader;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;

/** What readFields hands to a hook. */
final class StoredFields extends ObjectInputStream.GetField {
  private final SerialLayer layer;
  private final long[] bits;
  private final Object[] objects;

  StoredFields(SerialLayer layer, RecordReader in) {
    this.layer = layer;
    InstanceField[] fields = layer.fields.all;
    bits = new long[fields.length];
    objects = new Object[fields.length];
    for (int i = 0; i < fields.length; i++) {
      if (fields[i].width == 0) {
        objects[i] = fields[i].valueFrom(in.takeForHook());
      } else {
        bits[i] = fields[i].bitsFrom(in.readBits(fields[i].width));
      }
    }
  }

  /** Describes the fields of the stream, which is how a hook tells which version of its class wrote them. */
  @Override
  public ObjectStreamClass getObjectStreamClass() {
    ObjectStreamClass local = ObjectStreamClass.lookup(layer.owner);
    if (layer.fields == layer.declared) {
      return local;
    }
    ObjectStreamField[] stored = new ObjectStreamField[bits.length];
    for (int i = 0; i < stored.length; i++) {
      stored[i] = describe(layer.fields.all[i], local);
    }
    Object described = InstanceField.shallowCopy(local);
    InstanceField.find(ObjectStreamClass.class, "fields").set(described, stored);
    return (ObjectStreamClass) described;
  }

  private ObjectStreamField describe(InstanceField field, ObjectStreamClass local) {
    if (layer.declared.indexOf(field.name) >= 0) {
      return local.getField(field.name);
    }
    for (Class<?> primitive : Primitives.TYPES) {
      if (primitive.getName().equals(field.typeName)) {
        return new ObjectStreamField(field.name, primitive);
      }
    }
    // As in the JDK, a field that the class no longer has is typed Object, and its type string tells the rest.
    ObjectStreamField gone = new ObjectStreamField(field.name, Object.class);
    String signature = field.typeName.startsWith("[") ? field.typeName : "L" + field.typeName + ";";
    InstanceField.find(ObjectStreamField.class, "signature").set(gone, signature.replace('.', '/'));
    return gone;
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
