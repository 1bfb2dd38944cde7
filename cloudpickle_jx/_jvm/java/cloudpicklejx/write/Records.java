package cloudpicklejx.write;

import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Codecs;
import cloudpicklejx.io.IntList;
import cloudpicklejx.io.Output;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Frames records into chunks of bytes, so that no array's limit bounds a graph. */
public final class Records {
  /** An entry starts with one of these tags, or with RECORD plus its type number and stand-in bit. */
  public static final int TYPE = 0;
  public static final int ROOTS = 1;
  public static final int STRING = 2;
  public static final int RECORD = 3;
  /** Type 0 is String, and needs no entry. */
  public static final Codec STRINGS = Codecs.of(String.class);

  private static final int CHUNK = 1 << 18;

  /** By a codec's own number: one more than the number of its type entry. */
  private int[] numbers = new int[64];

  private final List<Codec> codecs = new ArrayList<>();
  private final List<byte[]> chunks = new ArrayList<>();
  private final Output out = new Output();
  private int rootsTaken;

  public Records() {
    number(STRINGS);
  }

  /** The number of a codec's type entry, or -1 before {@link #addType}. */
  public int typeOf(Codec codec) {
    return codec.number() < numbers.length ? numbers[codec.number()] - 1 : -1;
  }

  public int addType(Codec codec) {
    byte[] layout = codec.layout();
    out.writeCount(TYPE);
    out.writeString(codec.name);
    out.writeCount(layout.length);
    out.write(layout, 0, layout.length);
    return number(codec);
  }

  private int number(Codec codec) {
    codecs.add(codec);
    if (codec.number() >= numbers.length) {
      numbers = Arrays.copyOf(numbers, 2 * codec.number());
    }
    numbers[codec.number()] = codecs.size();
    return codecs.size() - 1;
  }

  public Codec codec(int type) {
    return codecs.get(type);
  }

  public void add(int node, int type, boolean standsIn, RecordWriter record) {
    if (out.size() + (long) record.data.size() > CHUNK) {
      cut();
    }
    out.writeCount(RECORD + type * 2 + (standsIn ? 1 : 0));
    out.writeCount(node);
    out.writeCount(record.references.size());
    for (int i = 0; i < record.references.size(); i++) {
      out.writeCount(record.references.get(i));
    }
    out.writeCount(record.data.size());
    out.write(record.data);
  }

  /** Half of most graphs is strings, so they have a shorter entry of their own. */
  public void addString(int node, String text) {
    if (out.size() + (long) text.length() > CHUNK) {
      cut();
    }
    out.writeCount(STRING);
    out.writeCount(node);
    out.writeString(text);
  }

  /** Hands over the records and the roots that are new since the last call. */
  public List<byte[]> take(IntList roots) {
    out.writeCount(ROOTS);
    out.writeCount(roots.size() - rootsTaken);
    while (rootsTaken < roots.size()) {
      out.writeCount(roots.get(rootsTaken++));
    }
    cut();
    List<byte[]> taken = new ArrayList<>(chunks);
    chunks.clear();
    return taken;
  }

  private void cut() {
    if (out.size() > 0) {
      chunks.add(out.toArray());
      out.clear();
    }
  }
}
