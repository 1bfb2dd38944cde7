package cloudpicklejx.io;

import cloudpicklejx.LoadFailure;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** Reads what {@link Output} wrote. */
public class Input {
  public byte[] bytes;
  public int position;
  public int end;

  public Input(byte[] bytes) {
    this(bytes, bytes.length);
  }

  public Input(byte[] bytes, int end) {
    this.bytes = bytes;
    this.end = end;
  }

  public final long readBits(int width) {
    int at = position;
    position += width;
    if (width >= 4) {
      return width == 4 ? (int) Output.INTS.get(bytes, at) & 0xFFFFFFFFL : (long) Output.LONGS.get(bytes, at);
    }
    return bytes[at] & 0xFF | (width == 1 ? 0 : (bytes[at + 1] & 0xFF) << 8);
  }

  public final int readCount() {
    int next = bytes[position++];
    int count = next & 0x7F;
    for (int shift = 7; next < 0; shift += 7) {
      next = bytes[position++];
      count |= (next & 0x7F) << shift;
    }
    return count;
  }

  public final String readString() {
    int header = readCount();
    int length = header >>> 1;
    if ((header & 1) == 0) {
      return new String(bytes, skip(length), length, StandardCharsets.ISO_8859_1);
    }
    return view(2L * length).asCharBuffer().toString();
  }

  public final ByteBuffer view(long length) {
    return ByteBuffer.wrap(bytes, skip(length), (int) length).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Moves past {@code length} bytes and returns where they start. */
  public final int skip(long length) {
    if (length < 0 || length > end - position) {
      throw LoadFailure.damaged("a Java record is cut short");
    }
    position += (int) length;
    return position - (int) length;
  }
}
