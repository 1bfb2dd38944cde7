package cloudpicklejx.write;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.LeftOut;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.io.IntList;
import cloudpicklejx.io.Output;
import cloudpicklejx.iterators.HeldEntries;
import cloudpicklejx.objects.Anatomy;
import cloudpicklejx.objects.ObjectCodec;
import cloudpicklejx.staticcodecs.StaticsWriter;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.BiConsumer;

/** Numbers the Java objects of one dump, and decides what is written for each. {@link RecordStack} does the walk. */
public final class GraphWriter {
  public final Externals externals;
  public final Nodes nodes = new Nodes();
  public final StaticsWriter statics;
  final Treatments treatments = new Treatments(this);
  public final Types types;
  public final HashedKeys hashedKeys = new HashedKeys(nodes);
  /** Null until an object is met that copy_without applies to. */
  public Omissions omissions;
  final RecordSink sink;
  /** Strings run no code and refer to nothing, so they need not wait for their turn. */
  final boolean writesStringsAtOnce;
  final RecordStack record = new RecordStack(this);
  private final IntList roots = new IntList();
  private int rootsTaken;
  /** Null until an entry of a map is met, in this dump or an earlier one. */
  HeldEntries heldEntries;
  private DetachedViews views;
  /** Null unless refusals are reported and the walk goes on. */
  private BiConsumer<Integer, Refusal> surveyor;
  /** Set once: a hook that swallows a refusal must not leave a hole in the stream. */
  private Refusal refusal;

  /**
   * @param history null for a Pickler's first dump
   * @param reduced the classes that have a Python reducer; null for none
   */
  public GraphWriter(Classes classes, History history, Class<?>[] reduced) {
    this(classes, new Externals(history, reduced));
    if (history != null && !history.untiedEntries.isEmpty()) {
      heldEntries = new HeldEntries(history.objects(), history.untiedEntries);
    }
  }

  public GraphWriter(Classes classes, Externals externals) {
    this(classes, externals, new Records());
  }

  GraphWriter(Classes classes, Externals externals, RecordSink sink) {
    this.externals = externals;
    this.sink = sink;
    types = new Types(classes, this);
    statics = new StaticsWriter(sink instanceof Digest);
    writesStringsAtOnce = externals.leavesStrings();
  }

  /** From now on a refused object is reported with its node, and becomes an external. */
  public void survey(BiConsumer<Integer, Refusal> listener) {
    surveyor = listener;
  }

  /** Writes all that a root newly reaches, and gives the root the next root number. */
  public int addRoot(Object root) {
    externals.startRoot(nodes.size());
    if (rootsTaken > 0 && rootsTaken == roots.size()) {
      // Another library's pickler keeps one writer for all its dumps, and the program may have run since the last.
      statics.lookAgain();
      treatments.forget();
    }
    int node = record.writeRoot(root);
    roots.add(node);
    // A view can be stale only beside a class that hooks load, which an earlier dump may have written.
    boolean mayHaveHooks = types.hasHooks || !externals.claimsByClassAlone();
    if (treatments.hasViews && mayHaveHooks && sink instanceof Records && !externals.isShallow()) {
      views = views != null ? views : new DetachedViews(nodes);
      views.check(this::refuse);
    }
    if (heldEntries != null && sink instanceof Records) {
      writeTies();
    }
    return node;
  }

  private void writeTies() {
    for (List<HeldEntries.Tie> ties; !(ties = heldEntries.takeTies(nodes.size(), this::objectWithRecord)).isEmpty(); ) {
      ties.forEach(record::writeRoot);
    }
  }

  /** Null for an external. */
  private Object objectWithRecord(int node) {
    return nodes.codec(node) == ExternalCodec.INSTANCE ? null : nodes.object(node);
  }

  HeldEntries heldEntries() {
    if (heldEntries == null) {
      heldEntries = new HeldEntries(externals.writtenEarlier(), new IdentityHashMap<>());
    }
    return heldEntries;
  }

  int visitString(String text) {
    int node = nodes.index.get(text);
    if (node != 0) {
      return node;
    }
    Codec constant = statics.stringCodec(text);
    int type = constant == null ? 0 : types.numberOf(constant);
    if (type == 0) {
      node = nodes.add(text, 0, 0);
      nodes.index.addMissed();
      sink.addString(node, text);
    } else {
      node = addNode(text, type, true);
      record.writeLeaf(node, type, constant, text);
    }
    return node;
  }

  /** The object's node. If the object is new, its record is opened. */
  int visit(Object object) {
    int node = nodes.index.get(object);
    if (node != 0) {
      externals.noteShared(node, nodes);
      return node;
    }
    Treatments.Treatment treatment = treatments.of(object.getClass());
    if (treatment.uniformType == 0) {
      return visitOdd(object, true);
    }
    node = nodes.add(object, treatment.uniformType, record.openNode());
    nodes.index.addMissed();
    record.open(node, treatment.uniformType, false, treatment.codec, object);
    return node;
  }

  /** For an object that may be unshared, replaced, external or a constant, or is the first of its class. */
  int visitOdd(Object original, boolean isShared) {
    if (omissions != null && omissions.originalOf(original) != null) {
      return visit(omissions.originalOf(original));
    }
    Integer known = !isShared || nodes.replaced.isEmpty() ? null : nodes.replaced.get(original);
    if (known != null) {
      externals.noteShared(known, nodes);
      checkFit(original, known);
      return known;
    }
    Object object = original;
    Codec codec;
    int type;
    LeftOut leftOut;
    try {
      codec = treatments.codecFor(object);
      // As in the JDK, a replacement is itself replaced until its class stays the same.
      for (Object replacement = codec.replace(object); replacement != object; ) {
        if (replacement == null || isShared && nodes.index.get(replacement) != 0) {
          int node = replacement == null ? 0 : visit(replacement);
          nodes.replaced.put(original, node);
          return node;
        }
        boolean isLast = replacement.getClass() == object.getClass();
        object = replacement;
        codec = treatments.codecFor(object);
        replacement = isLast ? object : codec.replace(object);
      }
      if (object != original && !codec.resolves() && !fitsHolder(original, object)) {
        // The holder's field cannot take the replacement, and nothing will turn that back.
        object = original;
        codec = ObjectCodec.byFields(original.getClass());
      }
      leftOut = leftOutOf(original, object, codec);
      type = types.numberOf(codec);
    } catch (Throwable e) {
      int node = addNode(original, 0, isShared);
      record.open(node, refuse(e, node, object), false, ExternalCodec.INSTANCE, original);
      return node;
    }
    int node = addNode(object, type, isShared);
    if (object != original && isShared) {
      nodes.replaced.put(original, node);
    }
    if (type == 0) {
      sink.addString(node, (String) object);
      return node;
    }
    Object written = object;
    if (codec == ExternalCodec.INSTANCE) {
      externals.add(node, object, record.isInsideHook());
    } else if (leftOut != null) {
      omissions = omissions != null ? omissions : new Omissions(nodes);
      written = omissions.strip(node, object, leftOut);
    } else if (object == original) {
      treatments.generalize(object, codec, type);
    }
    record.open(node, type, object != original && codec.resolves(), codec, written);
    return node;
  }

  /** Null unless copy_without applies. A shallow copy shares what the fields hold, and so needs nothing left out. */
  private LeftOut leftOutOf(Object original, Object replacement, Codec codec) {
    if (!LeftOut.isInUse() || codec.type == null || codec.isValue() || externals.isShallow()) {
      return null;
    }
    LeftOut ofReplacement = LeftOut.ofObject(replacement);
    return ofReplacement != null ? ofReplacement : LeftOut.ofObject(original);
  }

  private int addNode(Object object, int type, boolean isShared) {
    int node = nodes.add(object, type, record.openNode());
    if (isShared) {
      nodes.index.add();
    } else {
      nodes.index.skip();
    }
    return node;
  }

  /** Whether each place in the open record's object that holds {@code original} can hold {@code replacement}. */
  private boolean fitsHolder(Object original, Object replacement) {
    Object holder = nodes.object(record.openNode());
    if (holder == null || holder instanceof Object[]) {
      return holder == null || holder.getClass().getComponentType().isInstance(replacement);
    }
    for (InstanceField field : InstanceField.allOf(holder.getClass())) {
      boolean isStored = !field.isTransient() || !Anatomy.isSerializable(field.declarer());
      if (isStored && field.width == 0 && field.get(holder) == original && !field.type().isInstance(replacement)) {
        return false;
      }
    }
    return true;
  }

  private void checkFit(Object original, int node) {
    if (node != 0 && !nodes.codec(node).resolves() && !fitsHolder(original, nodes.object(node))) {
      String reason =
          "it has been written as the " + nodes.object(node).getClass().getName()
              + " that its writeReplace returns, which this field cannot hold";
      refuse(new Refusal(reason), addNode(original, 0, false));
    }
  }

  /** Takes a record that has all its references. */
  void add(Frame frame) {
    checkNotRefused();
    try {
      sink.add(frame, record);
    } catch (Refusal e) {
      throw refusal = e.blame(frame.node, nodes.object(frame.node));
    }
    if (frame.hasTargets) {
      nodes.setTargets(frame.node, record.references, frame.firstReference, record.referenceCount - frame.firstReference);
    }
  }

  void checkNotRefused() {
    if (refusal != null) {
      throw refusal;
    }
  }

  int refuse(Throwable error, int node) {
    return refuse(error, node, nodes.object(node));
  }

  /** Throws, except in a survey. There it makes the node an external, and returns that type. */
  private int refuse(Throwable error, int node, Object culprit) {
    if (error instanceof OutOfMemoryError) {
      throw (OutOfMemoryError) error;
    }
    checkNotRefused();
    Refusal found = error instanceof Refusal ? (Refusal) error : Refusal.ofThrown(error, null);
    found.blame(node, culprit);
    if (surveyor == null) {
      throw refusal = found;
    }
    int type = types.numberOf(ExternalCodec.INSTANCE);
    nodes.retype(node, type);
    externals.add(node, nodes.object(node), false);
    surveyor.accept(node, found);
    return type;
  }

  /** Writes a record that the reader acts on before it makes any other object of the batch. It has no references. */
  void writeAhead(Codec codec, Object object) {
    Records records = (Records) sink;
    int type = types.numberOf(codec);
    records.writeToHead(true);
    record.writeLeaf(addNode(object, type, false), type, codec, object);
    records.writeToHead(false);
  }

  /** Whether Python holds an object, and has been given it with records that are already handed over. */
  boolean isRootOfEarlierBatch(Object object) {
    int node = nodes.nodeOf(object);
    for (int i = 0; node != 0 && i < rootsTaken; i++) {
      if (roots.get(i) == node) {
        return true;
      }
    }
    return false;
  }

  /** The external nodes that the last root leads to. */
  public int[] externalsOfLastRoot() {
    return nodes.externalsBelow(roots.get(roots.size() - 1), externals.firstOpenNode());
  }

  /** The path to a node from the root that first reached it. */
  public Path pathTo(int node) {
    return new Path(nodes.chainTo(node));
  }

  /** The batch of records and roots since the last call. */
  public List<Output> takeChunks() {
    Object preamble = statics.takePreamble(nodes, roots, rootsTaken);
    if (preamble != null) {
      writeAhead(StaticsWriter.PREAMBLE, preamble);
    }
    int first = rootsTaken;
    rootsTaken = roots.size();
    return ((Records) sink).take(roots, first, hashedKeys);
  }
}
