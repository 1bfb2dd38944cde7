package cloudpicklejx.write;

import cloudpicklejx.access.Classes;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.io.Memory;
import cloudpicklejx.io.Output;
import java.util.List;

/**
 * Python's way into one writer. A call from Python costs as much as writing ten objects does, so the common
 * dumps need only one for each object that Python holds.
 *
 * <p>Batches go to the inbox, which is {@link #INBOX_SIZE} bytes that the calling thread owns in Python.
 */
public final class Port {
  private static final int INBOX_SIZE = 128 << 10;
  private static final int HEAD = 32;

  public final GraphWriter writer;
  private final Classes classes;
  private Class<?> wrapperClass;
  private Object root;
  private int node;
  /** The batch that has ended and is yet to be exported, or null. */
  private List<Output> batch;
  private long batchSize;
  private int batchCount;
  private int classPathVersion;

  /**
   * @param history null for a Pickler's first dump
   * @param reduced the classes that have a Python reducer; null for none
   */
  public Port(Classes classes, History history, Class<?>[] reduced) {
    this.classes = classes;
    writer = new GraphWriter(classes, history, reduced);
  }

  /** Returns null if the inbox holds the object's whole dump. Otherwise the port, to which the object is added. */
  public static Port dumpAlone(Classes classes, Object object, Class<?> seenAs, long inbox) {
    Port port = new Port(classes, null, null);
    return port.addAs(object, seenAs) && port.end(inbox) ? null : port;
  }

  /**
   * Adds a root. If the loader needs nothing new for it but its records, and those fit into the inbox, ends the batch
   * and returns where they end there. Otherwise 0.
   */
  public int addAndEnd(Object object, Class<?> seenAs, long inbox) {
    boolean needsOnlyRecords =
        addAs(object, seenAs) && writer.types.newClassNames.size() == 0 && classPathVersion == classes.classPathVersion();
    return needsOnlyRecords && end(inbox) ? HEAD + (int) batchSize : 0;
  }

  /** Adds a root that Python sees as this class. Returns whether it {@link #isSimple}. */
  public boolean addAs(Object object, Class<?> seenAs) {
    wrapperClass = seenAs;
    return add(object);
  }

  /** The same, for a root that Python sees as the class of the one before. */
  public boolean add(Object object) {
    root = object;
    node = writer.addRoot(object);
    return isSimple();
  }

  /** Whether the last root's number is all that the pickle needs for it. */
  public boolean isSimple() {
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
   * Ends a batch, and describes it in the inbox. Three numbers of 8 bytes give the size of its records, the size of the
   * names of its new classes, and the class path's version. Two of 4 bytes give its position and its checksum. The
   * records and the names follow if they fit. Returns whether they do; if not, Python fetches each by itself.
   */
  public boolean end(long inbox) {
    if (batch == null) {
      batch = writer.takeChunks();
      batchSize = 0;
      for (Output chunk : batch) {
        batchSize += 4L + chunk.size();
      }
    }
    int namesSize = writer.types.newClassNames.size();
    boolean fits = HEAD + batchSize + namesSize <= INBOX_SIZE;
    classPathVersion = classes.classPathVersion();
    Output head = new Output(HEAD);
    head.writeBits(batchSize, 8);
    head.writeBits(namesSize, 8);
    head.writeBits(classPathVersion, 8);
    head.writeBits(batchCount, 4);
    head.writeBits(fits ? exportRecords(inbox + HEAD) : 0, 4);
    Memory.exportBytes(head, inbox);
    if (fits) {
      exportNames(inbox + HEAD + batchSize);
    }
    return fits;
  }

  public void exportNames(long address) {
    Memory.exportBytes(writer.types.newClassNames, address);
    writer.types.newClassNames.resize(0);
  }

  /** Returns their checksum. */
  public long exportRecords(long address) {
    long checksum = Memory.exportChunks(batch, address);
    batch = null;
    batchCount++;
    return checksum;
  }
}
