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
 * Moves primitive arrays to and from memory that Python owns.
 *
 * <p>Python passes an address and holds the buffer for the length of the call. JPype's own direct
 * buffers would keep it until the next Java garbage collection.
 */
public final class Memory {
  /** Small enough that the checksum reads each window while it is still in the cache. */
  private static final int WINDOW = 1 << 18;

  private static final InstanceField ADDRESS = InstanceField.find(Buffer.class, "address");
  private static final InstanceField CAPACITY = InstanceField.find(Buffer.class, "capacity");
  private static final long FIRST_BYTE = Access.firstElementOffset(byte[].class);
  private static final ByteBuffer TEMPLATE = ByteBuffer.allocateDirect(0);

  private Memory() {}

  public static long byteSize(Object array) {
    return (long) Array.getLength(array) * width(array.getClass());
  }

  /** Copies an array out, and returns the checksum of its bytes. */
  public static long export(Object array, long address) {
    CRC32C checksum = new CRC32C();
    transfer(array, address, true, checksum);
    return checksum.getValue();
  }

  public static Object load(Class<?> type, long address, long size, long expected) {
    int width = width(type);
    if (size % width == 0 && size / width <= Integer.MAX_VALUE) {
      Object array = Array.newInstance(type.getComponentType(), (int) (size / width));
      CRC32C checksum = new CRC32C();
      transfer(array, address, false, checksum);
      if (checksum.getValue() == expected) {
        return array;
      }
    }
    throw LoadFailure.damaged("the checksum of a " + type.getTypeName() + " is wrong");
  }

  /** Writes each chunk after its length, and returns the checksum of it all. */
  public static long exportChunks(List<Output> chunks, long address) {
    CRC32C checksum = new CRC32C();
    Output length = new Output(4);
    long next = address;
    for (Output chunk : chunks) {
      length.resize(0);
      length.writeBits(chunk.size(), 4);
      next = exportBytes(length, next, checksum);
      next = exportBytes(chunk, next, checksum);
    }
    return checksum.getValue();
  }

  private static long exportBytes(Output source, long address, CRC32C checksum) {
    checksum.update(source.buffer(), 0, source.size());
    return exportBytes(source, address);
  }

  /** Returns the address after them. */
  public static long exportBytes(Output source, long address) {
    Access.copyMemory(source.buffer(), FIRST_BYTE, null, address, source.size());
    return address + source.size();
  }

  public static List<Input> loadChunks(long address, long size, long expected) {
    CRC32C checksum = new CRC32C();
    List<Input> chunks = new ArrayList<>();
    long next = address;
    long end = address + size;
    while (end - next >= 4) {
      long length = loadBytes(next, 4, checksum).readBits(4);
      if (length > Math.min(end - next - 4, Integer.MAX_VALUE)) {
        break;
      }
      chunks.add(loadBytes(next + 4, (int) length, checksum));
      next += 4 + length;
    }
    if (next != end || checksum.getValue() != expected) {
      throw LoadFailure.damaged("the checksum of its Java records is wrong");
    }
    return chunks;
  }

  private static Input loadBytes(long address, int size, CRC32C checksum) {
    byte[] bytes = new byte[size];
    Access.copyMemory(null, address, bytes, FIRST_BYTE, size);
    checksum.update(bytes);
    return new Input(bytes);
  }

  public static Object duplicate(Object array) {
    int length = Array.getLength(array);
    Object copy = Array.newInstance(array.getClass().getComponentType(), length);
    System.arraycopy(array, 0, copy, 0, length);
    return copy;
  }

  public static void put(Object array, int from, int count, ByteBuffer target) {
    if (array instanceof double[]) {
      target.asDoubleBuffer().put((double[]) array, from, count);
    } else if (array instanceof float[]) {
      target.asFloatBuffer().put((float[]) array, from, count);
    } else if (array instanceof long[]) {
      target.asLongBuffer().put((long[]) array, from, count);
    } else if (array instanceof int[]) {
      target.asIntBuffer().put((int[]) array, from, count);
    } else if (array instanceof short[]) {
      target.asShortBuffer().put((short[]) array, from, count);
    } else if (array instanceof char[]) {
      target.asCharBuffer().put((char[]) array, from, count);
    } else if (array instanceof byte[]) {
      target.put((byte[]) array, from, count);
    } else {
      for (int i = 0; i < count; i++) {
        target.put((byte) (((boolean[]) array)[from + i] ? 1 : 0));
      }
    }
  }

  public static void get(ByteBuffer source, Object array, int from, int count) {
    if (array instanceof double[]) {
      source.asDoubleBuffer().get((double[]) array, from, count);
    } else if (array instanceof float[]) {
      source.asFloatBuffer().get((float[]) array, from, count);
    } else if (array instanceof long[]) {
      source.asLongBuffer().get((long[]) array, from, count);
    } else if (array instanceof int[]) {
      source.asIntBuffer().get((int[]) array, from, count);
    } else if (array instanceof short[]) {
      source.asShortBuffer().get((short[]) array, from, count);
    } else if (array instanceof char[]) {
      source.asCharBuffer().get((char[]) array, from, count);
    } else if (array instanceof byte[]) {
      source.get((byte[]) array, from, count);
    } else {
      for (int i = 0; i < count; i++) {
        ((boolean[]) array)[from + i] = source.get() != 0;
      }
    }
  }

  private static void transfer(Object array, long address, boolean outward, CRC32C checksum) {
    int width = width(array.getClass());
    int length = Array.getLength(array);
    ByteBuffer window = TEMPLATE.duplicate().order(ByteOrder.LITTLE_ENDIAN);
    for (int done = 0; done < length; ) {
      int count = Math.min(length - done, WINDOW / width);
      ADDRESS.setBits(window, address + (long) done * width);
      CAPACITY.setBits(window, (long) count * width);
      if (outward) {
        put(array, done, count, window.clear());
      } else {
        get(window.clear(), array, done, count);
      }
      checksum.update(window.clear());
      done += count;
    }
  }

  private static int width(Class<?> arrayType) {
    return InstanceField.widthOf(arrayType.getComponentType().getName());
  }
}
