package cloudpicklejx.objects;

import cloudpicklejx.access.Access;
import cloudpicklejx.codec.Fields;
import cloudpicklejx.codec.RecordReader;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.NotActiveException;
import java.io.ObjectInputStream;
import java.io.ObjectInputValidation;
import java.io.OptionalDataException;
import java.io.StreamCorruptedException;

/** The stream that readObject and readExternal see. It reads what {@link HookOutput} wrote, and a load has one. */
public final class HookInput extends ObjectInputStream {
  /** The innermost hook that is running. */
  private Call call;

  private static final class Call {
    Call outer;
    SerialLayer layer;
    Object shell;
    RecordReader in;
    int token;
    int bytesLeft;
    /** How many fields the hook has yet to read, if it reads them as objects. */
    int fieldsLeft;
  }

  private HookInput() throws IOException {}

  public static HookInput create() {
    try {
      return new HookInput();
    } catch (IOException e) {
      throw Access.unchecked(e);
    }
  }

  void begin(SerialLayer layer, Object shell, RecordReader in) {
    Call inner = new Call();
    inner.outer = call;
    inner.layer = layer;
    inner.shell = shell;
    inner.in = in;
    call = inner;
    if (layer.form == SerialLayer.Form.FIELDS) {
      inner.token = layer.fields.all.length > 0 ? HookOutput.DEFAULT_FIELDS : HookOutput.END;
    } else {
      advance();
    }
  }

  /** As in the JDK, what the hook has left unread is still loaded, and now. */
  void end() {
    while (call.token != HookOutput.END) {
      skipToken();
    }
    call = call.outer;
  }

  /** For a class with no readObject. Returns whether there are any fields. */
  boolean skipToFields() {
    while (call.token == HookOutput.BYTES || call.token == HookOutput.OBJECT) {
      skipToken();
    }
    return call.token != HookOutput.END;
  }

  private void skipToken() {
    if (call.token == HookOutput.BYTES) {
      call.in.skip(call.bytesLeft);
    } else if (call.token == HookOutput.OBJECT) {
      call.in.prepare();
    } else {
      call.layer.fields.prepare(call.in);
    }
    advance();
  }

  private void advance() {
    if (call.fieldsLeft > 0 && --call.fieldsLeft > 0) {
      return;
    }
    do {
      call.token = call.layer.form == SerialLayer.Form.FIELDS ? HookOutput.END : (int) call.in.readBits(1);
      call.bytesLeft = call.token == HookOutput.BYTES ? (int) call.in.readBits(4) : 0;
    } while (call.token == HookOutput.BYTES && call.bytesLeft == 0);
  }

  private void consumed(int count) {
    call.bytesLeft -= count;
    if (call.bytesLeft == 0) {
      advance();
    }
  }

  private boolean isAtFields() {
    return call.token == HookOutput.DEFAULT_FIELDS || call.token == HookOutput.PUT_FIELDS;
  }

  /**
   * Moves past the fields, and returns a cursor at their start. The JDK's format does not tell fields
   * that are all references from a run of objects, and some hooks write one and read the other.
   */
  private RecordReader passFields() throws IOException {
    if (call == null || call.layer.form == SerialLayer.Form.EXTERNAL) {
      throw new NotActiveException("only a readObject method has fields to read");
    }
    Fields fields = call.layer.fields;
    RecordReader start = call.in.copy();
    boolean areObjects = !isAtFields();
    for (int i = 0; i < (areObjects ? fields.all.length : 1); i++) {
      if (areObjects && (call.token != HookOutput.OBJECT || !fields.areAllReferences())) {
        throw new StreamCorruptedException("readObject asks for fields that writeObject did not write");
      }
      skipToken();
    }
    start.copy().repairUpTo(call.in);
    return start;
  }

  private long number(int width) throws IOException {
    if (call.bytesLeft < width) {
      throw new EOFException();
    }
    long value = Long.reverseBytes(call.in.readBits(width)) >> 64 - 8 * width;
    consumed(width);
    return value;
  }

  @Override
  protected Object readObjectOverride() throws IOException {
    if (isAtFields() && call.layer.fields.areAllReferences()) {
      call.token = HookOutput.OBJECT;
      call.fieldsLeft = call.layer.fields.all.length;
    }
    if (call.token != HookOutput.OBJECT) {
      OptionalDataException none =
          (OptionalDataException)
              Access.askFactory("newOptionalDataExceptionForSerialization", boolean.class, call.bytesLeft == 0);
      none.length = call.bytesLeft;
      throw none;
    }
    RecordReader before = call.in.mayMeetCycle() ? call.in.copy() : null;
    Object value = call.in.takeForHook();
    if (before != null) {
      before.repairUpTo(call.in);
    }
    advance();
    return value;
  }

  @Override
  public Object readUnshared() throws IOException {
    return readObjectOverride();
  }

  @Override
  public void defaultReadObject() throws IOException {
    Call own = call;
    if (own != null && isAtFields() && own.in.mayBeNeededEarly()) {
      RecordReader early = own.in.copy();
      own.in.setLanding(() -> own.layer.fields.fill(own.shell, early));
    }
    RecordReader start = passFields();
    own.in.setLanding(null);
    own.layer.fields.fill(own.shell, start);
  }

  @Override
  public GetField readFields() throws IOException {
    RecordReader start = passFields();
    return new StoredFields(call.layer, start);
  }

  @Override
  public void registerValidation(ObjectInputValidation validation, int priority)
      throws NotActiveException, InvalidObjectException {
    if (call == null) {
      throw new NotActiveException("no hook is running");
    }
    if (validation == null) {
      throw new InvalidObjectException("the validation is null");
    }
    call.in.registerValidation(validation, priority);
  }

  @Override
  public int read() throws IOException {
    return call.bytesLeft == 0 ? -1 : readUnsignedByte();
  }

  @Override
  public int read(byte[] target, int from, int length) {
    int count = Math.min(length, call.bytesLeft);
    if (count == 0) {
      return length == 0 ? 0 : -1;
    }
    System.arraycopy(call.in.bytes, call.in.skip(count), target, from, count);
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
  @Override public int available() { return call.bytesLeft; }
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
