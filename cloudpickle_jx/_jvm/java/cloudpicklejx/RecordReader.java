package cloudpicklejx;

/** A cursor over one object's record. */
final class RecordReader extends Input {
  final GraphReader reader;
  int node;
  int edge;

  RecordReader(GraphReader reader) {
    super(null);
    this.reader = reader;
  }

  RecordReader copy() {
    RecordReader copy = new RecordReader(reader);
    copy.bytes = bytes;
    copy.position = position;
    copy.node = node;
    copy.edge = edge;
    return copy;
  }

  /** Returns a cursor into a hook's tokens, and moves this one past them. */
  RecordReader enterTokens() {
    int length = (int) readBits(4);
    int references = (int) readBits(4);
    RecordReader inside = copy();
    skip(length);
    skipReferences(references);
    return inside;
  }

  Class<?> readClass() {
    return reader.classes.find(readString());
  }

  Class<?>[] readClasses() {
    Class<?>[] types = new Class<?>[readCount()];
    for (int i = 0; i < types.length; i++) {
      types[i] = readClass();
    }
    return types;
  }

  int referencesLeft() {
    return reader.graph.endEdge(node) - edge;
  }

  void skipReferences(int count) {
    edge += count;
  }

  boolean nextIsValue() {
    int target = reader.graph.target(edge);
    return target == 0 || reader.codec(target).isValue();
  }

  /** Points a field at the next reference, now or as soon as that has its final object. */
  void link(Object holder, Slot slot) {
    reader.assembler.link(next(), holder, slot, 0);
  }

  void linkElements(Object[] array, int count) {
    for (int i = 0; i < count; i++) {
      reader.assembler.link(next(), array, null, i);
    }
  }

  /** Finishes the next reference, as far as cycles allow. */
  void prepare() {
    reader.assembler.prepare(next());
  }

  /** Finishes the references that a hook left unread, too. */
  void prepareAll() {
    reader.assembler.completeChildren(node);
  }

  /** The next reference, for code that keeps it where it cannot be corrected later. */
  Object take() {
    return reader.assembler.take(next());
  }

  Object takeAsKey() {
    reader.assembler.ripen(reader.graph.target(edge));
    return take();
  }

  /** A hook is about to use the containers between this cursor and {@code end}. */
  void repairUpTo(RecordReader end) {
    for (int each = edge; each < end.edge; each++) {
      reader.assembler.repair(reader.graph.target(each), node);
    }
  }

  void watch(Suspect suspect) {
    reader.assembler.watch(node, suspect);
  }

  private int next() {
    return reader.graph.target(edge++);
  }
}
