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
