package cloudpicklejx.objects;

import cloudpicklejx.access.Access;
import cloudpicklejx.read.RecordReader;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectInputValidation;
import java.io.OptionalDataException;
import java.io.StreamCorruptedException;

/** The stream that readObject and readExternal see. It reads what {@link HookOutput} wrote. */
public final class HookInput extends ObjectInputStream {
  private final SerialLayer layer;
  private final Object shell;
  private final RecordReader in;
  private int token;
  private int bytesLeft;

  public HookInput(SerialLayer layer, Object shell, RecordReader in) throws IOException {
    this.layer = layer;
    this.shell = shell;
    this.in = in;
    if (layer.tokens) {
      advance();
    } else {
      token = layer.fields.slots.length > 0 ? HookOutput.DEFAULT_FIELDS : HookOutput.END;
    }
  }

  /** Passes over fields that the hook never asked for. Tokens have a reader of their own. */
  public void end() {
    if (!layer.tokens && token != HookOutput.END) {
      layer.fields.prepare(in);
    }
  }

  private void advance() {
    do {
      token = layer.tokens ? (int) in.readBits(1) : HookOutput.END;
      bytesLeft = token == HookOutput.BYTES ? (int) in.readBits(4) : 0;
    } while (token == HookOutput.BYTES && bytesLeft == 0);
  }

  private void consumed(int count) {
    bytesLeft -= count;
    if (bytesLeft == 0) {
      advance();
    }
  }

  private boolean atFields() throws IOException {
    if (token == HookOutput.DEFAULT_FIELDS || token == HookOutput.PUT_FIELDS) {
      return true;
    }
    if (layer.fields.slots.length > 0) {
      throw new StreamCorruptedException("readObject asks for fields that writeObject did not write");
    }
    return false;
  }

  private long number(int width) throws IOException {
    if (bytesLeft < width) {
      throw new EOFException();
    }
    long value = Long.reverseBytes(in.readBits(width)) >> 64 - 8 * width;
    consumed(width);
    return value;
  }

  @Override
  protected Object readObjectOverride() throws IOException {
    if (token != HookOutput.OBJECT) {
      OptionalDataException none =
          (OptionalDataException)
              Access.askFactory("newOptionalDataExceptionForSerialization", boolean.class, bytesLeft == 0);
      none.length = bytesLeft;
      throw none;
    }
    Object value = in.takeAsKey();
    advance();
    return value;
  }

  @Override
  public Object readUnshared() throws IOException {
    return readObjectOverride();
  }

  @Override
  public void defaultReadObject() throws IOException {
    if (atFields()) {
      RecordReader start = in.copy();
      layer.fields.prepare(in);
      start.repairUpTo(in);
      layer.fields.fill(shell, start);
      advance();
    }
  }

  @Override
  public GetField readFields() throws IOException {
    boolean present = atFields();
    GetField values = new StoredFields(layer, in);
    if (present) {
      advance();
    }
    return values;
  }

  @Override
  public void registerValidation(ObjectInputValidation validation, int priority) {
    in.reader.assembler.validations.add(validation, priority);
  }

  @Override
  public int read() throws IOException {
    return bytesLeft == 0 ? -1 : readUnsignedByte();
  }

  @Override
  public int read(byte[] target, int from, int length) {
    int count = Math.min(length, bytesLeft);
    if (count == 0) {
      return length == 0 ? 0 : -1;
    }
    System.arraycopy(in.bytes, in.skip(count), target, from, count);
    consumed(count);
    return count;
  }

  @Override
  public void readFully(byte[] target, int from, int length) throws IOException {
    if (read(target, from, length) < length) {
      throw new EOFException();
    }
  }

  @Override public void readFully(byte[] target) throws IOException { readFully(target, 0, target.length); }
  @Override public int skipBytes(int count) throws IOException { return (int) skip(count); }
  @Override public int available() { return bytesLeft; }
  @Override public boolean readBoolean() throws IOException { return number(1) != 0; }
  @Override public byte readByte() throws IOException { return (byte) number(1); }
  @Override public int readUnsignedByte() throws IOException { return readByte() & 0xFF; }
  @Override public char readChar() throws IOException { return (char) number(2); }
  @Override public short readShort() throws IOException { return (short) number(2); }
  @Override public int readUnsignedShort() throws IOException { return readChar(); }
  @Override public int readInt() throws IOException { return (int) number(4); }
  @Override public long readLong() throws IOException { return number(8); }
  @Override public float readFloat() throws IOException { return Float.intBitsToFloat(readInt()); }
  @Override public double readDouble() throws IOException { return Double.longBitsToDouble(readLong()); }
  @Override public String readUTF() throws IOException { return DataInputStream.readUTF(this); }
  @Override public void close() {}

  @Override
  @Deprecated
  public String readLine() throws IOException {
    return new DataInputStream(this).readLine();
  }
}
