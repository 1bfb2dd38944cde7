package cloudpicklejx.write;

import cloudpicklejx.io.IntList;
import cloudpicklejx.io.Output;

/** Collects one object's record: the nodes that it refers to, and its own bytes. */
public final class RecordWriter {
  public final GraphWriter writer;
  public final IntList references = new IntList();
  public final Output data = new Output();

  public RecordWriter(GraphWriter writer) {
    this.writer = writer;
  }

  public void writeReference(Object target) {
    references.add(writer.node(target));
  }

  public void writeReferences(Object[] targets, int count) {
    // Elements tend to bring objects of their own, and regrowing the index is dear.
    writer.nodes.index.reserve(writer.nodes.size() + 2L * Math.min(count, 1 << 19));
    for (int from = 0; from < count; from += Nodes.WARM_BATCH) {
      int to = Math.min(count, from + Nodes.WARM_BATCH);
      writer.nodes.index.warm(targets, from, to);
      for (int i = from; i < to; i++) {
        writeReference(targets[i]);
      }
    }
  }

  public void writeClass(Class<?> type) {
    data.writeString(writer.mention(type));
  }

  public void writeClasses(Class<?>[] types) {
    data.writeCount(types.length);
    for (Class<?> type : types) {
      writeClass(type);
    }
  }
}
