package cloudpicklejx.write;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.Memory;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Codecs;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.io.IntList;
import cloudpicklejx.statics.Constants;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns the Java objects of one dump into numbered records, without recursion. */
public final class GraphWriter {
  /** How many application hooks may be on the stack at once. */
  public static final int HOOK_DEPTH = 100;

  public final Externals externals;

  private final Classes classes;
  private final Records records = new Records();
  private final IntList roots = new IntList();
  public final Nodes nodes = new Nodes(records);

  private final BitSet standIns = new BitSet();
  private final IntList pending = new IntList();
  private final List<RecordWriter> scratch = new ArrayList<>();
  private final Set<String> classNames = new LinkedHashSet<>();
  private final Map<Class<?>, Codec> known = new IdentityHashMap<>(4);
  private List<byte[]> ended;
  /** The last class whose objects all take the same way through {@link #discover}, and its type. */
  private Class<?> uniformClass;

  private int uniformType;
  /** A reader in this process has already built the nodes below this. */
  private int nodesTaken;

  private int depth;
  private int current;
  /** Set once: a hook that swallows a refusal must not leave a hole in the stream. */
  private Refusal refusal;

  /**
   * @param history null for a Pickler's first dump
   * @param reduced the classes that have a Python reducer; null for none
   */
  public GraphWriter(Classes classes, History history, Class<?>[] reduced) {
    this(classes, new Externals(history, reduced));
  }

  public GraphWriter(Classes classes, Externals externals) {
    this.classes = classes;
    this.externals = externals;
  }

  /** Roots that Python holds as one wrapper class enter through one port. */
  public Port port(Class<?> wrapperClass) {
    return new Port(this, externals, wrapperClass);
  }

  /** Writes all that a root newly reaches, and gives the root the next slot. */
  public int addRoot(Object root) {
    current = 0;
    int node = node(root);
    roots.add(node);
    drain(0);
    return node;
  }

  /** Whether the loader cannot give out this node's object before it is finished. */
  public boolean isLate(int node) {
    return node != 0 && nodes.codec(node).resolves();
  }

  public int node(Object object) {
    if (object == null) {
      return 0;
    }
    int node = nodes.index.get(object);
    if (node == 0) {
      if (object instanceof String && externals.leavesStrings()) {
        return writeString((String) object);
      }
      if (object.getClass() == uniformClass) {
        node = nodes.add(object, uniformType, current);
        nodes.index.add(node);
        pending.add(node);
        return node;
      }
      Integer replacement = nodes.replaced.isEmpty() ? null : nodes.replaced.get(object);
      if (replacement == null) {
        return discover(object, true);
      }
      node = replacement;
    }
    externals.noteShared(node, nodes);
    return node;
  }

  private int writeString(String text) {
    int node = nodes.add(text, 0, current);
    nodes.index.add(node);
    nodes.graph.open(node, 0);
    records.addString(node, text);
    return node;
  }

  public int unsharedNode(Object object) {
    if (object == null) {
      return 0;
    }
    // A hook may refill one large array many times, and those are read only later.
    boolean primitives = object.getClass().isArray() && !(object instanceof Object[]);
    return discover(primitives ? Memory.duplicate(object) : object, false);
  }

  private int discover(Object original, boolean shared) {
    Object object = original;
    Codec codec;
    int type;
    try {
      // As in the JDK, a replacement is itself replaced until its class stays the same.
      for (Class<?> previous = null; ; ) {
        codec = externals.claims(object, current) ? ExternalCodec.INSTANCE : codecOf(object).choose(object, this);
        Object replacement = object.getClass() == previous ? object : codec.replace(object);
        if (replacement == object) {
          break;
        }
        if (replacement == null || nodes.index.get(replacement) != 0) {
          nodes.replaced.put(original, node(replacement));
          return node(replacement);
        }
        previous = object.getClass();
        object = replacement;
      }
      type = typeOf(codec);
    } catch (Throwable e) {
      throw refuse(e, nodes.add(original, 0, current), object);
    }
    int node = nodes.add(object, type, current);
    if (shared) {
      nodes.index.add(node);
    }
    if (object == original && codec.isUniform() && externals.claimsByClassAlone()) {
      uniformClass = object.getClass();
      uniformType = type;
    }
    if (object != original) {
      nodes.replaced.put(original, node);
      if (codec.resolves()) {
        standIns.set(node);
      }
    }
    if (codec == ExternalCodec.INSTANCE) {
      externals.add(node, object);
    }
    pending.add(node);
    return node;
  }

  private Codec codecOf(Object object) {
    Class<?> type = object.getClass();
    Codec codec = known.get(type);
    if (codec == null) {
      codec = Codecs.of(type);
      known.put(type, codec);
      reclaimSentinels(type);
    }
    return codec;
  }

  /** A class's marker may have been met before the class, and taken for any bare Object. */
  private void reclaimSentinels(Class<?> type) {
    if (Classes.isJdk(type) || !known.containsKey(Object.class)) {
      return;
    }
    for (Object marker : Constants.sentinelsOf(type).values()) {
      int node = marker == null ? 0 : nodes.index.get(marker);
      if (node == 0 || nodes.codec(node) != known.get(Object.class)) {
        continue;
      }
      if (node < nodesTaken) {
        throw new Refusal("a static marker object of its class has already been copied by itself");
      }
      // A node's later record replaces its earlier one.
      nodes.retype(node, typeOf(Constants.CODEC));
      pending.add(node);
    }
  }

  public int pendingCount() {
    return pending.size();
  }

  /** Writes what a hook just handed over, unless the stack is too deep for that. */
  public void writeNow(int pendingBefore) {
    if (depth < HOOK_DEPTH) {
      drain(pendingBefore);
    }
  }

  private void drain(int floor) {
    if (scratch.size() == depth) {
      scratch.add(new RecordWriter(this));
    }
    RecordWriter record = scratch.get(depth++);
    int outer = current;
    try {
      for (int written = 0; pending.size() > floor; written++) {
        if (written % Nodes.WARM_BATCH == 0) {
          nodes.warm(pending, floor);
        }
        write(pending.pop(), record);
      }
    } finally {
      depth--;
      current = outer;
    }
  }

  private void write(int node, RecordWriter record) {
    current = node;
    record.references.clear();
    record.data.clear();
    try {
      if (nodes.type(node) == 0) {
        records.addString(node, (String) nodes.object(node));
      } else {
        nodes.codec(node).write(nodes.object(node), record);
        records.add(node, nodes.type(node), standIns.get(node), record);
      }
    } catch (Throwable e) {
      throw refuse(e, node, nodes.object(node));
    }
    if (refusal != null) {
      throw refusal;
    }
    nodes.graph.open(node, record.references.size());
    for (int i = 0; i < record.references.size(); i++) {
      nodes.graph.addEdge(record.references.get(i));
    }
  }

  private int typeOf(Codec codec) {
    int type = records.typeOf(codec);
    if (type < 0 && codec.type != null) {
      mention(codec.type);
    }
    return type < 0 ? records.addType(codec) : type;
  }

  private Refusal refuse(Throwable error, int node, Object culprit) {
    if (error instanceof OutOfMemoryError) {
      throw (OutOfMemoryError) error;
    }
    if (refusal == null) {
      refusal = error instanceof Refusal ? (Refusal) error : new Refusal("writing it threw " + error, error);
      refusal.blame(node, culprit);
    }
    return refusal;
  }

  /** Notes that the stream needs a class, and returns its name. */
  public String mention(Class<?> type) {
    String name = classes.nameOf(type);
    Class<?> element = type;
    while (element.isArray()) {
      element = element.getComponentType();
    }
    if (!element.isPrimitive()) {
      classNames.add(element.getName());
    }
    return name;
  }

  /** The static field that holds this bare Object, in any class written so far, or null. */
  public Field sentinelField(Object object) {
    for (Class<?> type : known.keySet()) {
      Field field = Classes.isJdk(type) ? null : Constants.sentinelsOf(type).fieldHolding(object);
      if (field != null) {
        return field;
      }
    }
    return null;
  }

  /** The external nodes that the last root leads to. */
  public int[] externalsOfLastRoot() {
    return nodes.externalsBelow(roots.get(roots.size() - 1), externals.firstOpenNode());
  }

  /** The path to a node from the root that first reached it. */
  public String pathTo(int node) {
    return PathText.of(nodes.chainTo(node));
  }

  /** The chunks written since the last call. The last of them lists the roots. */
  public List<byte[]> takeChunks() {
    nodesTaken = nodes.size();
    return records.take(roots);
  }

  /** Ends the dump. Returns the records' size, the class path's version and the classes' names. */
  public String end() {
    ended = takeChunks();
    long size = 0;
    for (byte[] chunk : ended) {
      size += 4L + chunk.length;
    }
    // One string, because each value fetched from Python costs as much as a small object does.
    return size + "," + classes.classPathVersion() + "," + String.join(" ", classNames);
  }

  /** Moves the records into memory that Python owns, and returns their checksum. */
  public long export(long address) {
    long checksum = Memory.exportChunks(ended, address);
    ended = null;
    return checksum;
  }
}
