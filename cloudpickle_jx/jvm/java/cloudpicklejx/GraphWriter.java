package cloudpicklejx;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns the Java objects of one dump into numbered records, without recursion. */
public final class GraphWriter {
  /** How many application hooks may be on the stack at once. */
  static final int HOOK_DEPTH = 100;

  /** In the index, for an object that writeReplace turned into null. */
  private static final int NULL = -1;

  final IdentityIndex index = new IdentityIndex();

  private final Records records = new Records();
  private final IntList roots = new IntList();
  private final Classes classes;
  private final Externals externals;
  private final Graph graph = new Graph();
  private final List<Object> objects = new ArrayList<>();
  private final List<Codec> codecs = new ArrayList<>();
  /** For error paths: the node that first led to each node. */
  private final IntList parents = new IntList();

  private final Map<Integer, Object> originals = new java.util.HashMap<>();
  private final BitSet standIns = new BitSet();
  private final IntList pending = new IntList();
  private final List<RecordWriter> scratch = new ArrayList<>();
  private final Set<String> classNames = new LinkedHashSet<>();
  private final Map<Class<?>, Codec> known = new IdentityHashMap<>();
  private int depth;
  private int current;
  private Codec lastCodec;
  private int lastType;
  /** Set once: a hook that swallows a refusal must not leave a hole in the stream. */
  private Refusal refusal;

  public GraphWriter(Classes classes, Externals externals) {
    this.classes = classes;
    this.externals = externals;
    objects.add(null);
    codecs.add(null);
    parents.add(0);
  }

  /** Roots that Python holds as one wrapper class enter through one port. */
  public Port port(Class<?> wrapperClass) {
    return new Port(this, externals, wrapperClass);
  }

  /** Writes all that a root newly reaches, and gives the root the next slot. */
  int addRoot(Object root) {
    current = 0;
    int node = node(root);
    roots.add(node);
    drain(0);
    return node;
  }

  int size() {
    return objects.size();
  }

  Codec codec(int node) {
    return codecs.get(node);
  }

  Object object(int node) {
    return objects.get(node);
  }

  /** Whether the loader cannot give out this node's object before it is finished. */
  boolean isLate(int node) {
    return node != 0 && codec(node).resolves();
  }

  int node(Object object) {
    if (object == null) {
      return 0;
    }
    int node = index.get(object);
    if (node == 0) {
      return discover(object, true);
    }
    externals.noteShared(node, this);
    return node == NULL ? 0 : node;
  }

  int unsharedNode(Object object) {
    if (object == null) {
      return 0;
    }
    // A hook may refill one large array many times, and those are read only later.
    boolean primitives = object.getClass().isArray() && !(object instanceof Object[]);
    return discover(primitives ? Memory.duplicate(object) : object, false);
  }

  private int discover(Object original, boolean shared) {
    Object object = original;
    Codec codec = null;
    try {
      // As in the JDK, a replacement is itself replaced until its class stays the same.
      for (Class<?> previous = null; object != null; ) {
        Class<?> type = object.getClass();
        codec = externals.claims(object, current) ? ExternalCodec.INSTANCE : codecOf(type).choose(object, this);
        Object replacement = type == previous ? object : codec.replace(object);
        if (replacement == object) {
          break;
        }
        int seen = replacement == null ? NULL : index.get(replacement);
        if (seen != 0) {
          index.add(original, seen);
          return node(replacement);
        }
        previous = type;
        object = replacement;
      }
    } catch (Throwable e) {
      throw refuse(e, enlist(original, null), object);
    }
    int node = enlist(object, codec);
    if (shared) {
      index.add(original, node);
    }
    if (object != original) {
      index.add(object, node);
      originals.put(node, original);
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

  private Codec codecOf(Class<?> type) {
    Codec codec = known.get(type);
    if (codec == null) {
      codec = Codecs.of(type);
      known.put(type, codec);
    }
    return codec;
  }

  private int enlist(Object object, Codec codec) {
    objects.add(object);
    codecs.add(codec);
    parents.add(current);
    return objects.size() - 1;
  }

  int pendingCount() {
    return pending.size();
  }

  /** Writes what a hook just handed over, unless the stack is too deep for that. */
  void writeNow(int pendingBefore) {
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
      while (pending.size() > floor) {
        write(pending.pop(), record);
      }
    } finally {
      depth--;
      current = outer;
    }
  }

  private void write(int node, RecordWriter record) {
    current = node;
    Codec codec = codec(node);
    record.references.clear();
    record.data.clear();
    try {
      int type = typeOf(codec);
      codec.write(object(node), record);
      records.add(node, type, standIns.get(node), record);
    } catch (Throwable e) {
      throw refuse(e, node, object(node));
    }
    if (refusal != null) {
      throw refusal;
    }
    graph.open(node);
    for (int i = 0; i < record.references.size(); i++) {
      graph.addEdge(node, record.references.get(i));
    }
  }

  private int typeOf(Codec codec) {
    if (codec != lastCodec) {
      int type = records.typeOf(codec);
      if (type < 0 && codec.type != null) {
        mention(codec.type);
      }
      lastType = type < 0 ? records.addType(codec) : type;
      lastCodec = codec;
    }
    return lastType;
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
  Field sentinelField(Object object) {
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
    IntList found = new IntList();
    IntList work = new IntList();
    Set<Integer> seen = new HashSet<>();
    work.add(roots.get(roots.size() - 1));
    while (work.size() > 0) {
      int node = work.pop();
      if (node >= externals.firstOpenNode() && seen.add(node)) {
        if (codec(node) == ExternalCodec.INSTANCE) {
          found.add(node);
        }
        for (int edge = graph.firstEdge(node); edge < graph.endEdge(node); edge++) {
          work.add(graph.target(edge));
        }
      }
    }
    return found.toArray();
  }

  /** The path to a node from the root that first reached it. */
  public String pathTo(int node) {
    List<Object> chain = new ArrayList<>();
    for (int each = node; each != 0; each = parents.get(each)) {
      chain.add(originals.getOrDefault(each, object(each)));
    }
    java.util.Collections.reverse(chain);
    return PathText.of(chain);
  }

  public String classNames() {
    return String.join(" ", classNames);
  }

  /** The chunks written since the last call. The last of them lists the roots. */
  public byte[][] takeChunks() {
    return records.take(roots);
  }
}
