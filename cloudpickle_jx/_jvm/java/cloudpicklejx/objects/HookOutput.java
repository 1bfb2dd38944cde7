package cloudpicklejx.objects;

import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.io.Output;
import cloudpicklejx.write.RecordWriter;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;

/**
 * The stream that writeObject and writeExternal see.
 *
 * <p>It writes the layer's byte length and reference count, then tokens up to END.
 */
public final class HookOutput extends ObjectOutputStream {
  public static final int END = 0;
  public static final int BYTES = 1;
  public static final int OBJECT = 2;
  public static final int DEFAULT_FIELDS = 3;
  public static final int PUT_FIELDS = 4;

  private final SerialLayer layer;
  private final Object object;
  private final RecordWriter out;
  private final int header;
  private final int referencesBefore;
  /** Where the length of the open BYTES token goes, or -1. */
  private int openBytes = -1;

  private DataOutputStream text;
  private Values values;

  public HookOutput(SerialLayer layer, Object object, RecordWriter out) throws IOException {
    this.layer = layer;
    this.object = object;
    this.out = out;
    header = out.data.size();
    referencesBefore = out.references.size();
    out.data.writeBits(0, 8);
  }

  public void end() {
    token(END);
    out.data.patch(header, out.data.size() - header - 8, 4);
    out.data.patch(header + 4, out.references.size() - referencesBefore, 4);
  }

  private void token(int kind) {
    if (openBytes >= 0) {
      out.data.patch(openBytes, out.data.size() - openBytes - 4, 4);
      openBytes = -1;
    }
    out.data.writeBits(kind, 1);
  }

  private Output bytes() {
    if (openBytes < 0) {
      token(BYTES);
      openBytes = out.data.size();
      out.data.writeBits(0, 4);
    }
    return out.data;
  }

  /** Big-endian, as DataOutput promises: a hook may read an int back as four bytes. */
  private void number(long value, int width) {
    bytes().writeBits(Long.reverseBytes(value) >>> 64 - 8 * width, width);
  }

  /** An application's hook may change an object right after writing it, so it is read now. */
  private void snapshot(int pendingBefore) {
    if (!Classes.isJdk(layer.owner)) {
      out.writer.writeNow(pendingBefore);
    }
  }

  @Override
  protected void writeObjectOverride(Object value) {
    int pending = out.writer.pendingCount();
    int externals = out.writer.externals.newCount();
    token(OBJECT);
    out.writeReference(value);
    snapshot(pending);
    if (!Classes.isJdk(layer.owner)) {
      out.writer.externals.freezeFrom(externals);
    }
  }

  @Override
  public void writeUnshared(Object value) {
    int pending = out.writer.pendingCount();
    token(OBJECT);
    out.references.add(out.writer.unsharedNode(value));
    snapshot(pending);
  }

  @Override
  public void defaultWriteObject() {
    if (layer.fields.slots.length > 0) {
      int pending = out.writer.pendingCount();
      token(DEFAULT_FIELDS);
      layer.fields.write(object, out);
      snapshot(pending);
    }
  }

  @Override
  public PutField putFields() {
    if (values == null) {
      values = new Values();
    }
    return values;
  }

  @Override
  public void writeFields() {
    InstanceField[] slots = layer.fields.slots;
    if (slots.length == 0) {
      return;
    }
    int pending = out.writer.pendingCount();
    token(PUT_FIELDS);
    for (int i = 0; i < slots.length; i++) {
      if (slots[i].width == 0) {
        out.writeReference(values.objects[i]);
      } else {
        out.data.writeBits(values.bits[i], slots[i].width);
      }
    }
    snapshot(pending);
  }

  @Override public void write(int value) { number(value, 1); }
  @Override public void write(byte[] source) { write(source, 0, source.length); }
  @Override public void write(byte[] source, int from, int length) { bytes().write(source, from, length); }
  @Override public void writeBoolean(boolean value) { number(value ? 1 : 0, 1); }
  @Override public void writeByte(int value) { number(value, 1); }
  @Override public void writeShort(int value) { number(value, 2); }
  @Override public void writeChar(int value) { number(value, 2); }
  @Override public void writeInt(int value) { number(value, 4); }
  @Override public void writeLong(long value) { number(value, 8); }
  @Override public void writeFloat(float value) { number(Float.floatToRawIntBits(value), 4); }
  @Override public void writeDouble(double value) { number(Double.doubleToRawLongBits(value), 8); }
  @Override public void writeBytes(String value) throws IOException { text().writeBytes(value); }
  @Override public void writeChars(String value) throws IOException { text().writeChars(value); }
  @Override public void writeUTF(String value) throws IOException { text().writeUTF(value); }
  @Override public void useProtocolVersion(int version) {}
  @Override public void flush() {}
  @Override public void close() {}

  @Override
  public void reset() throws IOException {
    throw new IOException("stream active");
  }

  private DataOutputStream text() {
    if (text == null) {
      text = new DataOutputStream(this);
    }
    return text;
  }

  private final class Values extends PutField {
    final long[] bits = new long[layer.fields.slots.length];
    final Object[] objects = new Object[bits.length];

    private int index(String name) {
      int index = layer.fields.indexOf(name);
      if (index < 0) {
        throw new IllegalArgumentException("no such field " + name);
      }
      return index;
    }

    @Override public void put(String name, boolean value) { bits[index(name)] = value ? 1 : 0; }
    @Override public void put(String name, byte value) { bits[index(name)] = value; }
    @Override public void put(String name, char value) { bits[index(name)] = value; }
    @Override public void put(String name, short value) { bits[index(name)] = value; }
    @Override public void put(String name, int value) { bits[index(name)] = value; }
    @Override public void put(String name, long value) { bits[index(name)] = value; }
    @Override public void put(String name, float value) { put(name, Float.floatToRawIntBits(value)); }
    @Override public void put(String name, double value) { put(name, Double.doubleToRawLongBits(value)); }
    @Override public void put(String name, Object value) { objects[index(name)] = value; }

    @Override
    @Deprecated
    public void write(ObjectOutput ignored) {
      writeFields();
    }
  }
}
