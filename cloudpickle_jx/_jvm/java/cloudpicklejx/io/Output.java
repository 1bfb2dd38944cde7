package cloudpicklejx.io;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.InstanceField;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growable run of bytes. Numbers are little-endian. */
public final class Output {
  /** The most that one object's own data may take. */
  public static final int LIMIT = 2_000_000_000;

  /** The most bytes that a count takes. */
  public static final int COUNT_SIZE = 5;
  static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int FIRST_GROWTH = 512;
  private static final InstanceField STRING_BYTES = InstanceField.find(String.class, "value");

  private byte[] bytes;
  private int size;

  public Output() {
    this(256);
  }

  public Output(int capacity) {
    bytes = new byte[capacity];
  }

  /** The array behind the bytes, of which the first {@link #size} count. */
  public byte[] buffer() {
    return bytes;
  }

  public int size() {
    return size;
  }

  /** Drops bytes from the end, or takes in those that were put into reserved room. */
  public void resize(int newSize) {
    size = newSize;
  }

  public byte[] toArray() {
    return Arrays.copyOf(bytes, size);
  }

  /** The width is 1, 2, 4 or 8 bytes. */
  public void writeBits(long bits, int width) {
    reserve(width);
    patch(size, bits, width);
    size += width;
  }

  public void patch(int position, long bits, int width) {
    if (width == 4) {
      INTS.set(bytes, position, (int) bits);
    } else if (width == 8) {
      LONGS.set(bytes, position, bits);
    } else {
      bytes[position + width - 1] = (byte) (bits >> 8);
      bytes[position] = (byte) bits;
    }
  }

  /** Seven bits to a byte, lowest first. */
  public void writeCount(int count) {
    size = putCount(reserve(COUNT_SIZE), size, count);
  }

  /** Writes a count into room that was reserved, and returns the position after it. */
  public static int putCount(byte[] target, int position, int count) {
    int at = position;
    int rest = count;
    while (rest >>> 7 != 0) {
      target[at++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    target[at] = (byte) rest;
    return at + 1;
  }

  public void write(byte[] source, int from, int length) {
    reserve(length);
    System.arraycopy(source, from, bytes, size, length);
    size += length;
  }

  /** Code units, not UTF-8, which would replace an unpaired surrogate. */
  public void writeString(String text) {
    int length = text.length();
    byte[] compact = (byte[]) STRING_BYTES.get(text);
    if (compact.length == length) {
      // The JVM keeps this string in Latin-1 already.
      int at = putCount(reserve((long) COUNT_SIZE + length), size, length << 1);
      System.arraycopy(compact, 0, bytes, at, length);
      size = at + length;
    } else {
      writeCodeUnits(text);
    }
  }

  private void writeCodeUnits(String text) {
    int length = text.length();
    int width = text.chars().allMatch(unit -> unit < 256) ? 1 : 2;
    writeCount(length << 1 | width - 1);
    reserve((long) length * width);
    for (int i = 0; i < length; i++) {
      writeBits(text.charAt(i), width);
    }
  }

  /** Makes room for more bytes, and returns the {@link #buffer}. */
  public byte[] reserve(long more) {
    if (size + more > bytes.length) {
      grow(size + more);
    }
    return bytes;
  }

  private void grow(long needed) {
    if (needed > LIMIT) {
      throw new Refusal("its own data is larger than the limit of 2 GB for one object");
    }
    bytes = Arrays.copyOf(bytes, (int) Math.max(Math.max(needed, FIRST_GROWTH), IntList.grown(bytes.length)));
  }
}
