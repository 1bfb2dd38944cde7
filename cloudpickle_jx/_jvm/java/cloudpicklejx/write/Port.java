package cloudpicklejx.write;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Classes;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.io.Memory;
import cloudpicklejx.io.Output;
import java.util.List;

/**
 * Python's way into one writer. A call from Python costs as much as writing a few objects does, so a
 * small dump makes three: the constructor, {@link #addAs} and {@link #end}.
 */
public final class Port {
  private static final int HEAD = 32;

  public final GraphWriter writer;
  private final Classes classes;
  private Class<?> wrapperClass;
  private Object root;
  private int node;
  private List<Output> batch;

  /**
   * @param history null for a Pickler's first dump
   * @param reduced the classes that have a Python reducer; null for none
   */
  public Port(Classes classes, History history, Class<?>[] reduced) {
    this.classes = classes;
    writer = new GraphWriter(classes, history, reduced);
  }

  /**
   * The whole dump of one object in one call, described as by {@link #end}. Returns false, with no code of
   * the application's run, if the object needs a hook or anything from Python, or does not fit.
   */
  public static boolean dumpAlone(Classes classes, Object object, Class<?> seenAs, long address, long room) {
    Port port = new Port(classes, null, null);
    port.writer.beTentative();
    try {
      return port.addAs(object, seenAs) && port.end(address, room);
    } catch (Refusal e) {
      return false;
    }
  }

  /** Adds a root that Python sees as this class. Returns whether its number is all that the pickle needs. */
  public boolean addAs(Object object, Class<?> seenAs) {
    wrapperClass = seenAs;
    return add(object);
  }

  /** The same, for a root that Python sees as the class of the one before. */
  public boolean add(Object object) {
    root = object;
    node = writer.addRoot(object);
    boolean hasOmissions = writer.omissions != null && writer.omissions.hasUntaken();
    return !isCast() && !hasOmissions && !writer.externals.hasNew() && !(writer.externals.isOpen() && isLate());
  }

  /** Whether Python saw the last root as another class than its own; a null counts. */
  public boolean isCast() {
    return root == null || root.getClass() != wrapperClass;
  }

  /** Whether the loader cannot give out the last root's object before it is finished. */
  public boolean isLate() {
    return node != 0 && writer.nodes.codec(node).resolves();
  }

  /** The last root's node if it is external, else 0. */
  public int externalNode() {
    return node != 0 && writer.nodes.codec(node) == ExternalCodec.INSTANCE ? node : 0;
  }

  /**
   * Ends a batch, and describes it in memory that Python owns, by four 8-byte numbers: the size of the names
   * of the classes that are new in it, the size of its records, their checksum, and the class path's version.
   * The names and the records follow if they fit. Returns whether they do; if not, Python fetches each by itself.
   */
  public boolean end(long address, long room) {
    batch = writer.takeChunks();
    long size = 0;
    for (Output chunk : batch) {
      size += 4L + chunk.size();
    }
    long namesSize = writer.types.newClassNames.size();
    boolean fits = HEAD + namesSize + size <= room;
    Output head = new Output(HEAD);
    head.writeBits(namesSize, 8);
    head.writeBits(size, 8);
    head.writeBits(fits ? exportRecords(exportNames(address + HEAD)) : 0, 8);
    head.writeBits(classes.classPathVersion(), 8);
    Memory.exportBytes(head, address);
    return fits;
  }

  /** Returns the address after them. */
  public long exportNames(long address) {
    long end = Memory.exportBytes(writer.types.newClassNames, address);
    writer.types.newClassNames.resize(0);
    return end;
  }

  /** Returns their checksum. */
  public long exportRecords(long address) {
    long checksum = Memory.exportChunks(batch, address);
    batch = null;
    return checksum;
  }
}
