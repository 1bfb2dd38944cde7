package cloudpicklejx.read;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.containers.Suspect;
import cloudpicklejx.io.Input;

/** A cursor over one object's record. */
public final class RecordReader extends Input {
  public final GraphReader reader;
  public int node;
  public int edge;

  public RecordReader(GraphReader reader) {
    super(null);
    this.reader = reader;
  }

  public RecordReader copy() {
    RecordReader copy = new RecordReader(reader);
    copy.bytes = bytes;
    copy.position = position;
    copy.node = node;
    copy.edge = edge;
    return copy;
  }

  /** Returns a cursor into a hook's tokens, and moves this one past them. */
  public RecordReader enterTokens() {
    int length = (int) readBits(4);
    int references = (int) readBits(4);
    RecordReader inside = copy();
    skip(length);
    skipReferences(references);
    return inside;
  }

  public Class<?> readClass() {
    return reader.classes.find(readString());
  }

  public Class<?>[] readClasses() {
    Class<?>[] types = new Class<?>[readCount()];
    for (int i = 0; i < types.length; i++) {
      types[i] = readClass();
    }
    return types;
  }

  public int referencesLeft() {
    return reader.graph.endEdge(node) - edge;
  }

  public void skipReferences(int count) {
    edge += count;
  }

  public boolean nextIsValue() {
    int target = reader.graph.target(edge);
    return target == 0 || reader.codec(target).isValue();
  }

  /** Points a field at the next reference, now or as soon as that has its final object. */
  public void link(Object holder, InstanceField slot) {
    reader.assembler.link(next(), holder, slot, 0);
  }

  public void linkElements(Object[] array, int count) {
    for (int i = 0; i < count; i++) {
      reader.assembler.link(next(), array, null, i);
    }
  }

  /** Finishes the next reference, as far as cycles allow. */
  public void prepare() {
    reader.assembler.prepare(next());
  }

  /** Finishes the references that a hook left unread, too. */
  public void prepareAll() {
    reader.assembler.completeChildren(node);
  }

  /** The next reference, for code that keeps it where it cannot be corrected later. */
  public Object take() {
    return reader.assembler.take(next());
  }

  public Object takeAsKey() {
    reader.assembler.ripen(reader.graph.target(edge));
    return take();
  }

  /** A hook is about to use the containers between this cursor and {@code end}. */
  public void repairUpTo(RecordReader end) {
    for (int each = edge; each < end.edge; each++) {
      reader.assembler.repair(reader.graph.target(each), node);
    }
  }

  public void watch(Suspect suspect) {
    reader.assembler.watch(node, suspect);
  }

  private int next() {
    return reader.graph.target(edge++);
  }
}
