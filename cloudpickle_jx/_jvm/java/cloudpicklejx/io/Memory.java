package cloudpicklejx.io;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Moves primitive arrays to and from records, and both to and from memory that Python owns.
 *
 * <p>Python passes an address and holds the buffer for the length of the call. JPype's own direct
 * buffers would keep it until the next Java garbage collection.
 */
public final class Memory {
  /** Small enough that the checksum reads each window while it is still in the cache. */
  private static final int WINDOW = 1 << 18;
  private static final boolean IS_BIG_ENDIAN = ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN;
  /** Where an array's elements start. HotSpot may align those of eight bytes further. */
  private static final long FIRST_BYTE = Access.firstElementOffset(byte[].class);
  private static final long FIRST_LONG = Access.firstElementOffset(long[].class);

  private Memory() {}

  /** The bytes of one element. */
  public static int width(Class<?> arrayType) {
    return InstanceField.widthOf(arrayType.getComponentType().getName());
  }

  public static long byteSize(Object array) {
    return (long) Array.getLength(array) * width(array.getClass());
  }

  public static Object duplicate(Object array) {
    int length = Array.getLength(array);
    Object copy = Array.newInstance(array.getClass().getComponentType(), length);
    System.arraycopy(array, 0, copy, 0, length);
    return copy;
  }

  /** Appends {@code count} elements, each {@code width} bytes wide. */
  public static void write(Object array, int width, int from, int count, Output out) {
    long size = (long) count * width;
    copy(array, offset(from, width), out.reserve(size), FIRST_BYTE + out.size(), size, width);
    out.resize(out.size() + (int) size);
  }

  public static Object read(Class<?> arrayType, int width, int length, Input in) {
    int start = in.skip((long) length * width);
    Object array = Array.newInstance(arrayType.getComponentType(), length);
    copy(in.bytes, FIRST_BYTE + start, array, offset(0, width), (long) length * width, width);
    return array;
  }

  /** Copies an array out, and returns the checksum of its bytes. */
  public static long export(Object array, long address) {
    return transfer(array, address, true);
  }

  public static Object load(Class<?> type, long address, long size, long checksum) {
    int width = width(type);
    if (size % width == 0 && size / width <= Integer.MAX_VALUE) {
      Object array = Array.newInstance(type.getComponentType(), (int) (size / width));
      if (transfer(array, address, false) == checksum) {
        return array;
      }
    }
    throw LoadFailure.damaged("the checksum of a " + type.getTypeName() + " is wrong");
  }

  private static long transfer(Object array, long address, boolean isOutward) {
    CRC32C checksum = new CRC32C();
    // The checksum reads native memory only through a direct buffer, so one is pointed at each window.
    ByteBuffer window = ByteBuffer.allocateDirect(0).duplicate();
    int width = width(array.getClass());
    for (long done = 0, size = byteSize(array); done < size; done += WINDOW) {
      long count = Math.min(size - done, WINDOW);
      if (isOutward) {
        copy(array, offset(0, width) + done, null, address + done, count, width);
      } else {
        copy(null, address + done, array, offset(0, width) + done, count, width);
      }
      InstanceField.find(Buffer.class, "address").setBits(window, address + done);
      InstanceField.find(Buffer.class, "capacity").setBits(window, count);
      checksum.update(window.clear());
    }
    return checksum.getValue();
  }

  private static long offset(int index, int width) {
    return (width == 8 ? FIRST_LONG : FIRST_BYTE) + (long) index * width;
  }

  /** Streams are little-endian on every processor. */
  private static void copy(Object from, long fromOffset, Object to, long toOffset, long size, int width) {
    Access.copyMemory(from, fromOffset, to, toOffset, size);
    for (long at = toOffset; IS_BIG_ENDIAN && at < toOffset + size; at += width) {
      Access.putBits(to, at, width, Long.reverseBytes(Access.getBits(to, at, width)) >>> 64 - 8 * width);
    }
  }

  /** Returns the address after them. */
  public static long exportBytes(Output source, long address) {
    Access.copyMemory(source.buffer(), FIRST_BYTE, null, address, source.size());
    return address + source.size();
  }

  /** Writes each chunk after its length, and returns the checksum of it all. */
  public static long exportChunks(List<Output> chunks, long address) {
    CRC32C checksum = new CRC32C();
    Output length = new Output(4);
    long next = address;
    for (Output chunk : chunks) {
      length.patch(0, chunk.size(), 4);
      length.resize(4);
      checksum.update(length.buffer());
      checksum.update(chunk.buffer(), 0, chunk.size());
      next = exportBytes(chunk, exportBytes(length, next));
    }
    return checksum.getValue();
  }

  /** The reverse of {@link #exportChunks}. With a {@code source}, the address is a position in that array. */
  public static List<Input> loadChunks(byte[] source, long address, long size, long expected) {
    CRC32C checksum = new CRC32C();
    List<Input> chunks = new ArrayList<>();
    long next = source == null ? address : FIRST_BYTE + address;
    long end = next + size;
    while (end - next >= 4) {
      long length = loadBytes(source, next, 4, checksum).readBits(4);
      if (length > Math.min(end - next - 4, Integer.MAX_VALUE)) {
        break;
      }
      chunks.add(loadBytes(source, next + 4, (int) length, checksum));
      next += 4 + length;
    }
    if (next != end || checksum.getValue() != expected) {
      throw LoadFailure.damaged("the checksum of its Java records is wrong");
    }
    return chunks;
  }

  private static Input loadBytes(byte[] source, long offset, int size, CRC32C checksum) {
    byte[] bytes = new byte[size];
    Access.copyMemory(source, offset, bytes, FIRST_BYTE, size);
    checksum.update(bytes);
    return new Input(bytes);
  }
}
