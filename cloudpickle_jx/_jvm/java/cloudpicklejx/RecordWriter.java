package cloudpicklejx;

/** Collects one object's record: the nodes that it refers to, and its own bytes. */
final class RecordWriter {
  final GraphWriter writer;
  final IntList references = new IntList();
  final Output data = new Output();

  RecordWriter(GraphWriter writer) {
    this.writer = writer;
  }

  void writeReference(Object target) {
    references.add(writer.node(target));
  }

  void writeReferences(Object[] targets, int count) {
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

  void writeClass(Class<?> type) {
    data.writeString(writer.mention(type));
  }

  void writeClasses(Class<?>[] types) {
    data.writeCount(types.length);
    for (Class<?> type : types) {
      writeClass(type);
    }
  }
}
