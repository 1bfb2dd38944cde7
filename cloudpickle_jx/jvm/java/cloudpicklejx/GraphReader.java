package cloudpicklejx;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Parses records and hands the objects to Python. {@link Assembler} decides the order. */
public final class GraphReader {
  final Classes classes;
  final Graph graph = new Graph();
  final Assembler assembler = new Assembler(this);

  private final List<Codec> types = new ArrayList<>();
  private final List<byte[]> chunks = new ArrayList<>();
  private final IntList roots = new IntList();
  private final IntList typeOf = new IntList();
  private final IntList chunkOf = new IntList();
  private final IntList positionOf = new IntList();
  private int assembled = 1;

  public GraphReader(Classes classes) {
    this.classes = classes;
    typeOf.add(0);
  }

  /** Reads one chunk out of memory that Python owns. */
  public void addChunk(long address, long size, long checksum) {
    parse((byte[]) Memory.load(byte[].class, address, size, checksum));
  }

  /** Takes what a writer in this process has written since the last call. */
  public void addFrom(GraphWriter writer) {
    for (byte[] chunk : writer.takeChunks()) {
      parse(chunk);
    }
    assemble();
  }

  private void parse(byte[] chunk) {
    chunks.add(chunk);
    Input in = new Input(chunk);
    while (in.position < chunk.length) {
      int tag = in.readCount();
      if (tag == Records.TYPE) {
        types.add(parseType(in));
      } else if (tag == Records.ROOTS) {
        for (int left = in.readCount(); left > 0; left--) {
          roots.add(in.readCount());
        }
      } else {
        parseRecord(tag - Records.ROOTS, in);
      }
    }
  }

  private Codec parseType(Input in) {
    String name = in.readString();
    int length = in.readCount();
    try {
      return Codecs.named(name, classes).reading(in.bytes, in.skip(length), length);
    } catch (LinkageError e) {
      throw LoadFailure.during(name, e);
    }
  }

  private void parseRecord(int node, Input in) {
    typeOf.set(node, in.readCount());
    graph.open(node);
    for (int left = in.readCount(); left > 0; left--) {
      graph.addEdge(node, in.readCount());
    }
    chunkOf.set(node, chunks.size() - 1);
    positionOf.set(node, in.skip(in.readCount()));
  }

  /** Makes every object read so far, and finishes those that wait for nothing from Python. */
  public void assemble() {
    int from = assembled;
    assembled = typeOf.size();
    assembler.assemble(from, assembled);
  }

  Codec codec(int node) {
    return types.get(typeOf.get(node) / 2);
  }

  /** Whether the record is of a writeReplace stand-in, which readResolve turns back. */
  boolean standsIn(int node) {
    return typeOf.get(node) % 2 == 1;
  }

  RecordReader seek(RecordReader cursor, int node) {
    cursor.bytes = chunks.get(chunkOf.get(node));
    cursor.position = positionOf.get(node);
    cursor.node = node;
    cursor.edge = graph.firstEdge(node);
    return cursor;
  }

  /** Every root, if none waits for Python; otherwise null. */
  public Object[] finishedRoots() {
    if (assembler.hasExternals()) {
      return null;
    }
    Object[] objects = new Object[roots.size()];
    for (int slot = 0; slot < objects.length; slot++) {
      objects[slot] = root(slot);
    }
    chunks.clear();
    return objects;
  }

  /** The root, which is still a shell if a cycle through Python leads here. */
  public Object root(int slot) {
    return assembler.peek(roots.get(slot));
  }

  /** The root, once Python has supplied every external that it leads to. */
  public Object finishRoot(int slot) {
    assembler.finishAll(roots.get(slot));
    return root(slot);
  }

  public void supply(int node, Object object) {
    assembler.supply(node, object);
  }

  public void supplyArray(int node, String type, long address, long size, long checksum) {
    supply(node, Memory.load(classes.find(type), address, size, checksum));
  }

  public void supplyCopy(int node, Object array) {
    supply(node, Memory.duplicate(array));
  }

  public Object object(int node) {
    return assembler.peek(node);
  }

  /** Python has supplied every external below this node number. */
  public void release(int end) {
    assembler.release(end);
  }

  /** Every Python object is complete now, so those that are keys hash as they finally will. */
  public void settle() {
    assembler.settle();
  }

  static <T> T[] grown(T[] array, int size) {
    return size <= array.length ? array : Arrays.copyOf(array, Math.max(size, IntList.grown(array.length)));
  }
}
