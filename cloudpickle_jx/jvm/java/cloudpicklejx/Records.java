package cloudpicklejx;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** Frames records into chunks of bytes, so that no array's limit bounds a graph. */
final class Records {
  /** An entry starts with one of these tags, or with ROOTS plus its node number. */
  static final int TYPE = 0;
  static final int ROOTS = 1;

  private static final int CHUNK = 1 << 22;

  private final Map<Codec, Integer> types = new IdentityHashMap<>();
  private final List<byte[]> chunks = new ArrayList<>();
  private final Output out = new Output();
  private int rootsTaken;

  /** The number of a codec's type entry, or -1 before {@link #addType}. */
  int typeOf(Codec codec) {
    return types.getOrDefault(codec, -1);
  }

  int addType(Codec codec) {
    byte[] layout = codec.layout();
    out.writeCount(TYPE);
    out.writeString(codec.name);
    out.writeCount(layout.length);
    out.write(layout, 0, layout.length);
    types.put(codec, types.size());
    return types.size() - 1;
  }

  void add(int node, int type, boolean standsIn, RecordWriter record) {
    if (out.size() + (long) record.data.size() > CHUNK) {
      cut();
    }
    out.writeCount(ROOTS + node);
    out.writeCount(type * 2 + (standsIn ? 1 : 0));
    out.writeCount(record.references.size());
    for (int i = 0; i < record.references.size(); i++) {
      out.writeCount(record.references.get(i));
    }
    out.writeCount(record.data.size());
    out.write(record.data);
  }

  /** Hands over the records and the roots that are new since the last call. */
  byte[][] take(IntList roots) {
    out.writeCount(ROOTS);
    out.writeCount(roots.size() - rootsTaken);
    while (rootsTaken < roots.size()) {
      out.writeCount(roots.get(rootsTaken++));
    }
    cut();
    byte[][] taken = chunks.toArray(new byte[0][]);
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
