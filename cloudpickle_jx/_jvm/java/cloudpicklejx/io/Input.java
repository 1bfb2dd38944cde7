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
    if (width == 4) {
      int at = position;
      position += 4;
      return (bytes[at] & 0xFF | (bytes[at + 1] & 0xFF) << 8 | (bytes[at + 2] & 0xFF) << 16 | bytes[at + 3] << 24)
          & 0xFFFFFFFFL;
    }
    long bits = 0;
    for (int i = 0; i < width; i++) {
      bits |= (bytes[position++] & 0xFFL) << 8 * i;
    }
    return bits;
  }

  public final int readCount() {
    byte[] source = bytes;
    int at = position;
    int first = source[at];
    if (first >= 0) {
      position = at + 1;
      return first;
    }
    int second = source[at + 1];
    if (second >= 0) {
      position = at + 2;
      return first & 0x7F | second << 7;
    }
    return readLongCount();
  }

  private int readLongCount() {
    int count = 0;
    for (int at = position, shift = 0; ; shift += 7) {
      byte next = bytes[at++];
      count |= (next & 0x7F) << shift;
      if (next >= 0) {
        position = at;
        return count;
      }
    }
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
