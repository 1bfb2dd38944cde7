package cloudpicklejx.read;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.Memory;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Codecs;
import cloudpicklejx.io.Graph;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.IntList;
import cloudpicklejx.write.GraphWriter;
import cloudpicklejx.write.Records;
import java.util.ArrayList;
import java.util.List;

/** Parses records and hands the objects to Python. {@link Assembler} decides the order. */
public final class GraphReader {
  public final Classes classes;
  public final Graph graph = new Graph();
  public final Assembler assembler = new Assembler(this);

  private final List<Codec> types = new ArrayList<>();
  private final List<byte[]> chunks = new ArrayList<>();
  private final IntList roots = new IntList();
  private final IntList typeOf = new IntList();
  private final IntList chunkOf = new IntList();
  private final IntList positionOf = new IntList();

  public GraphReader(Classes classes) {
    this.classes = classes;
    types.add(Records.STRINGS);
    typeOf.add(0);
  }

  /** Reads the records out of memory that Python owns. Returns {@link #finishedRoots}. */
  public Object[] read(long address, long size, long checksum) {
    add(Memory.loadChunks(address, size, checksum));
    return finishedRoots();
  }

  /** Takes what a writer in this process has written since the last call. */
  public void addFrom(GraphWriter writer) {
    add(writer.takeChunks());
  }

  /** Makes every object, and finishes those that wait for nothing from Python. */
  private void add(List<byte[]> more) {
    int from = typeOf.size();
    for (byte[] chunk : more) {
      parse(chunk);
    }
    assembler.assemble(from, typeOf.size());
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
      } else if (tag == Records.STRING) {
        parseString(in.readCount(), in);
      } else {
        parseRecord(tag - Records.RECORD, in.readCount(), in);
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

  private void parseString(int node, Input in) {
    typeOf.set(node, 0);
    graph.open(node, 0);
    assembler.setString(node, in.readString());
  }

  private void parseRecord(int type, int node, Input in) {
    typeOf.set(node, type);
    int count = in.readCount();
    graph.open(node, count);
    for (int i = 0; i < count; i++) {
      graph.addEdge(in.readCount());
    }
    chunkOf.set(node, chunks.size() - 1);
    positionOf.set(node, in.skip(in.readCount()));
  }

  public Codec codec(int node) {
    return types.get(typeOf.get(node) / 2);
  }

  /** Strings are made as they are parsed, and have no record to seek. */
  public boolean isString(int node) {
    return typeOf.get(node) == 0;
  }

  /** Whether the record is of a writeReplace stand-in, which readResolve turns back. */
  public boolean standsIn(int node) {
    return typeOf.get(node) % 2 == 1;
  }

  public RecordReader seek(RecordReader cursor, int node) {
    cursor.bytes = chunks.get(chunkOf.get(node));
    cursor.position = positionOf.get(node);
    cursor.node = node;
    cursor.edge = graph.firstEdge(node);
    return cursor;
  }

  /** Every root, if none waits for Python; otherwise null. */
  private Object[] finishedRoots() {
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
}
