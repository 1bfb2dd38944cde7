package cloudpicklejx.objects;

import cloudpicklejx.access.Access;
import cloudpicklejx.codec.Fields;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.io.Output;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.NotActiveException;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;

/**
 * The stream that writeObject and writeExternal see. A dump has one, as hooks may use it as a key.
 *
 * <p>For each hook it writes the byte length and the reference count, then tokens up to END. Whatever a
 * hook hands it is complete when the call returns.
 */
public final class HookOutput extends ObjectOutputStream {
  static final int END = 0;
  static final int BYTES = 1;
  static final int OBJECT = 2;
  static final int DEFAULT_FIELDS = 3;
  static final int PUT_FIELDS = 4;

  private final RecordWriter out;
  private DataOutputStream text;
  /** The innermost hook that is running. */
  private Call call;

  private static final class Call {
    Call outer;
    SerialLayer layer;
    Object object;
    int header;
    int referencesBefore;
    /** Where the length of the open BYTES token goes, or -1. */
    int openBytes = -1;
    boolean hasWrittenFields;
    Values values;
  }

  private HookOutput(RecordWriter out) throws IOException {
    this.out = out;
  }

  public static HookOutput of(RecordWriter out) {
    try {
      return new HookOutput(out);
    } catch (IOException e) {
      throw Access.unchecked(e);
    }
  }

  void begin(SerialLayer layer, Object object) {
    Call inner = new Call();
    inner.outer = call;
    inner.layer = layer;
    inner.object = object;
    inner.header = out.data.size();
    inner.referencesBefore = out.referenceCount();
    call = inner;
    out.data.writeBits(0, 8);
  }

  void end() {
    token(END);
    out.data.patch(call.header, out.data.size() - call.header - 8, 4);
    out.data.patch(call.header + 4, out.referenceCount() - call.referencesBefore, 4);
    call = call.outer;
  }

  boolean hasWrittenFields() {
    return call.hasWrittenFields;
  }

  private void token(int kind) {
    if (call.openBytes >= 0) {
      out.data.patch(call.openBytes, out.data.size() - call.openBytes - 4, 4);
      call.openBytes = -1;
    }
    out.data.writeBits(kind, 1);
  }

  private Output bytes() {
    if (call.openBytes < 0) {
      token(BYTES);
      call.openBytes = out.data.size();
      out.data.writeBits(0, 4);
    }
    return out.data;
  }

  /** Big-endian, as DataOutput promises: a hook may read an int back as four bytes. */
  private void number(long value, int width) {
    bytes().writeBits(Long.reverseBytes(value) >>> 64 - 8 * width, width);
  }

  @Override
  protected void writeObjectOverride(Object value) {
    token(OBJECT);
    out.writeReference(value);
    out.flush();
  }

  @Override
  public void writeUnshared(Object value) {
    token(OBJECT);
    out.writeUnshared(value);
    out.flush();
  }

  /** Returns whether the layer has any fields to write. */
  private boolean beginFields(int kind) throws NotActiveException {
    if (call.layer.form == SerialLayer.Form.EXTERNAL) {
      throw new NotActiveException("only a writeObject method has fields to write");
    }
    call.hasWrittenFields = true;
    if (call.layer.fields.all.length > 0) {
      token(kind);
    }
    return call.layer.fields.all.length > 0;
  }

  @Override
  public void defaultWriteObject() throws IOException {
    if (beginFields(DEFAULT_FIELDS)) {
      call.layer.writeFields(call.object, out);
      out.flush();
    }
  }

  @Override
  public PutField putFields() {
    if (call.values == null) {
      call.values = new Values(call.layer.fields);
    }
    return call.values;
  }

  @Override
  public void writeFields() throws IOException {
    Values values = call.values;
    if (values == null) {
      throw new NotActiveException("writeFields was called before putFields");
    }
    if (beginFields(PUT_FIELDS)) {
      for (int i = 0; i < values.bits.length; i++) {
        call.layer.writeField(i, values.objects[i], values.bits[i], out);
      }
      out.flush();
    }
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
    final Fields fields;
    final long[] bits;
    final Object[] objects;

    Values(Fields fields) {
      this.fields = fields;
      bits = new long[fields.all.length];
      objects = new Object[bits.length];
    }

    private int index(String name) {
      int index = fields.indexOf(name);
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
    public void write(ObjectOutput ignored) throws IOException {
      writeFields();
    }
  }
}
