package cloudpicklejx.read;

import cloudpicklejx.ClassChanges;
import cloudpicklejx.Jdk;
import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Classes;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Codec.Trait;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.IntList;
import cloudpicklejx.io.Memory;
import cloudpicklejx.io.Output;
import cloudpicklejx.objects.HookInput;
import cloudpicklejx.staticcodecs.StaticsReader;
import cloudpicklejx.write.GraphWriter;
import cloudpicklejx.write.Records;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Parses records and hands their objects to Python.
 *
 * <p>A record follows those that it refers to, so most objects are finished as they are parsed. The
 * {@link Assembler} gets the rest.
 */
public final class GraphReader {
  public final Classes classes;
  public final StaticsReader statics = new StaticsReader();
  private final int formatVersion;
  private final Format format;
  private final LoadedGraph graph = new LoadedGraph();
  private final Assembler assembler = new Assembler(this, graph);
  private final RecordCursor cursor;
  /** By number. Type 0 is String, whose entries name no type. */
  private Type[] types = new Type[16];
  private int typeCount = 1;
  private final IntList roots = new IntList();
  private int[] references = new int[16];
  /** The nodes that were referred to before their own record came. */
  private final BitSet referredAhead = new BitSet();
  private int openCount;
  private int batchCount;
  /** The node of the chunk's last entry. */
  private int lastNode;
  /** The feature version of the JDK that wrote the records. Version 1 of the format has none. */
  private int writersJdk;
  private boolean hasApplicationCode;
  private boolean hasSuperseding;
  private boolean hasNewTypes;
  private HookInput hookInput;
  /** Null until a class is found to have changed. The rest of the batch is then only searched for more changes. */
  private LoadFailure changes;

  /** A codec's answers, which the parser needs for every record. */
  private static final class Type {
    /** As the stream describes it, and as this load uses it. */
    final Codec described;
    final Codec codec;
    final boolean waitsForWalk;
    final boolean fills;
    final boolean needsFinish;
    final boolean isValue;

    Type(Codec described, Codec codec) {
      this.described = described;
      this.codec = codec;
      waitsForWalk = codec == ExternalCodec.INSTANCE || codec.has(Trait.RUNS_APPLICATION_CODE);
      fills = !codec.has(Trait.HOOKED);
      needsFinish = codec.needsFinish();
      isValue = codec.isValue();
    }
  }

  /** For records that this process has written. */
  public GraphReader(Classes classes) {
    this(classes, Integer.MAX_VALUE);
  }

  public GraphReader(Classes classes, int formatVersion) {
    this.classes = classes;
    this.formatVersion = formatVersion;
    format = Format.of(formatVersion);
    cursor = new RecordCursor(this, graph, assembler);
  }

  /** Whether the records were written in a format version before this one. */
  boolean isOlderThan(int version) {
    return formatVersion < version;
  }

  boolean hasApplicationCode() {
    return hasApplicationCode;
  }

  /** The one stream that all hooks of this load see. */
  HookInput hookInput() {
    if (hookInput == null) {
      hookInput = HookInput.create();
    }
    return hookInput;
  }

  /** Reads a batch out of memory that Python owns. Returns its first root, or null if there are externals or warnings. */
  public Object read(long address, long size, long checksum) {
    return readBatch(Memory.loadChunks(null, address, size, checksum));
  }

  /** The same for a batch that follows its position and its checksum, which are 4 bytes each. */
  public Object readPacket(byte[] packet) {
    Input in = new Input(packet);
    in.position = in.skip(8);
    checkPosition((int) in.readBits(4));
    return readBatch(Memory.loadChunks(packet, 8, packet.length - 8, in.readBits(4)));
  }

  /** Takes the position among the writer's batches of the one that is to be read next. */
  public void checkPosition(int position) {
    if (position != batchCount) {
      throw new LoadFailure(
          "they refer to others that this unpickler has not read. Read all the dumps of one Pickler in order with one"
              + " Unpickler, and use no Pickler again after a failed dump");
    }
  }

  private Object readBatch(List<Input> chunks) {
    int first = roots.size();
    add(chunks);
    batchCount++;
    boolean isFinished = first < roots.size() && !assembler.waiting.hasExternals() && !statics.hasWarnings();
    return isFinished ? graph.object(roots.get(first)) : null;
  }

  public int rootCount() {
    return roots.size();
  }

  /** Only for records with no externals. */
  public Object[] roots() {
    Object[] objects = new Object[roots.size()];
    for (int i = 0; i < objects.length; i++) {
      objects[i] = graph.object(roots.get(i));
    }
    return objects;
  }

  /** For a batch that cannot be loaded anyway: how the classes that are there have changed, or "". */
  public String listChanges(long address, long size, long checksum) {
    changes = LoadFailure.of(new ClassChanges());
    Memory.loadChunks(null, address, size, checksum).forEach(this::parseNotingChanges);
    return changes.getMessage();
  }

  /** Takes what a writer in this process has written since the last call. */
  public void addFrom(GraphWriter writer) {
    List<Input> chunks = new ArrayList<>();
    for (Output chunk : writer.takeChunks()) {
      chunks.add(new Input(chunk.buffer(), chunk.size()));
    }
    add(chunks);
  }

  private void add(List<Input> chunks) {
    int first = graph.size();
    openCount = 0;
    try {
      for (int i = 0; i < chunks.size(); i++) {
        parseNotingChanges(chunks.set(i, null));
      }
      if (changes != null) {
        throw changes;
      }
      if (openCount > 0) {
        assembler.assemble(openNodes(first), first);
      } else {
        assembler.finishAll();
      }
    } catch (LoadFailure e) {
      throw e.between(writersJdk);
    }
  }

  private List<Node> openNodes(int first) {
    List<Node> nodes = new ArrayList<>(openCount);
    for (int number = first; number < graph.size(); number++) {
      Node node = graph.node(number);
      if (node != null) {
        node.startsCycle = referredAhead.get(number);
        nodes.add(node);
      }
    }
    return nodes;
  }

  private void parseNotingChanges(Input in) {
    lastNode = 0;
    while (in.position < in.end) {
      try {
        parse(in);
      } catch (LoadFailure e) {
        if (changes == null && !e.listsChanges()) {
          throw e;
        }
        changes = changes == null ? e : changes.and(e);
      }
    }
  }

  private void parse(Input in) {
    while (in.position < in.end) {
      int tag = in.readCount();
      if (tag > Records.HASHES) {
        if (hasNewTypes && changes == null) {
          adaptTypesToHooks();
        }
        parseRecord(types[tag - Records.RECORD >> 1], (tag - Records.RECORD & 1) != 0, in);
      } else if (tag == Records.STRING) {
        graph.addFinished(readNode(in), in.readString(), true);
      } else if (tag == Records.TYPE) {
        parseType(in);
      } else if (tag == Records.HASHES) {
        graph.readHashes(in);
      } else if (tag == Records.HEADER) {
        writersJdk = in.readCount();
      } else {
        for (int left = in.readCount(); left > 0; left--) {
          roots.add(in.readCount());
        }
      }
    }
  }

  private int readNode(Input in) {
    return lastNode = isOlderThan(3) ? in.readCount() : Records.after(lastNode, in.readCount());
  }

  /** Reads a record's references into {@link #references}, and returns how many they are. */
  private int readReferences(Input in) {
    int count = in.readCount();
    if (count > references.length) {
      references = new int[count];
    }
    for (int i = 0, last = lastNode; i < count; i++) {
      int stored = in.readCount();
      references[i] = stored == 0 || isOlderThan(3) ? stored : (last = Records.after(last, stored - 1));
    }
    return count;
  }

  private void parseType(Input in) {
    String name = in.readString();
    int length = in.readCount();
    int start = in.skip(length);
    if (typeCount == types.length) {
      types = Arrays.copyOf(types, 2 * typeCount);
    }
    int number = typeCount++;
    try {
      statics.initializeSuperclasses(name, classes);
      Codec codec = format.named(name, classes).reading(in.bytes, start, length);
      types[number] = new Type(codec, codec);
    } catch (LinkageError e) {
      throw LoadFailure.during(name, e);
    }
    hasNewTypes = true;
  }

  /** How a class loads may depend on the hooks of the others, so this waits for all the types of a batch. */
  private void adaptTypesToHooks() {
    hasNewTypes = false;
    List<Class<?>> hooked = new ArrayList<>();
    for (int i = 1; i < typeCount; i++) {
      Codec codec = types[i].described;
      if (codec.has(Trait.RUNS_APPLICATION_CODE) && codec.type != null && !Jdk.owns(codec.type)) {
        hooked.add(codec.type);
      }
    }
    for (int i = 1; i < typeCount; i++) {
      Codec codec = format.beside(types[i].described, hooked);
      types[i] = codec == types[i].codec ? types[i] : new Type(types[i].described, codec);
      hasApplicationCode |= codec.has(Trait.RUNS_APPLICATION_CODE);
      hasSuperseding |= codec.has(Trait.SUPERSEDES);
    }
  }

  private void parseRecord(Type type, boolean isReplacement, Input in) {
    int number = readNode(in);
    int count = readReferences(in);
    int start = in.skip(in.readCount());
    if (changes != null) {
      // Only the objects that are stored by name, such as enum constants, are made, to see whether the names are there.
      if (type != null && type.isValue && count == 0) {
        build(type, in.bytes, start, 0);
      }
      return;
    }
    // An object that may be superseded has to know who refers to it, which only open nodes do.
    boolean isReady = !type.waitsForWalk && (!hasSuperseding || type.isValue);
    for (int i = 0; isReady && i < count; i++) {
      isReady = graph.isSettled(references[i]);
    }
    if (isReady) {
      graph.addFinished(number, build(type, in.bytes, start, count), type.isValue);
      return;
    }
    for (int i = 0; i < count; i++) {
      if (!graph.isParsed(references[i])) {
        referredAhead.set(references[i]);
      }
    }
    graph.add(new Node(number, type.codec, isReplacement, in.bytes, start, Arrays.copyOf(references, count)));
    openCount++;
  }

  private Object build(Type type, byte[] bytes, int start, int count) {
    try {
      Object shell = type.codec.create(cursor.moveTo(bytes, start, references, count));
      if (type.fills) {
        type.codec.fill(shell, cursor.moveTo(bytes, start, references, count));
      }
      return type.needsFinish ? type.codec.finish(shell, cursor.moveTo(bytes, start, references, count)) : shell;
    } catch (Throwable e) {
      throw LoadFailure.during(type.codec.name, e);
    }
  }

  /** The root, which is still a shell if a cycle through Python leads here. */
  public Object root(int number) {
    return object(roots.get(number));
  }

  /** The root, once Python has supplied every external that it leads to. */
  public Object finishRoot(int number) {
    assembler.finishAll(roots.get(number));
    return root(number);
  }

  public Object object(int node) {
    return statics.forPython(node, assembler.giveToPython(node));
  }

  public void supply(int node, Object object) {
    assembler.supply(node, object);
  }

  public void supplyArray(int node, String type, long address, long size, long checksum) {
    supply(node, Memory.load(classes.find(type), address, size, checksum));
  }

  /** Python has supplied every external below this node number. */
  public void release(int end) {
    assembler.finishAll(assembler.waiting.release(end));
  }

  public boolean hasWorkAtEnd() {
    return !assembler.repairs.atEndOfLoad.isEmpty() || !assembler.repairs.afterPython.isEmpty() || statics.hasWarnings();
  }

  /**
   * Every Python object is complete now, so those that are keys hash as they finally will. Returns whether there are
   * warnings.
   */
  public boolean settle() {
    // Objects still wait if another pickler's load has failed, and its memo is going.
    if (!assembler.waiting.isAnyWaiting()) {
      assembler.settle();
    }
    return statics.hasWarnings();
  }
}
