package cloudpicklejx.write;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Codecs;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.copy.DirectCopy;
import cloudpicklejx.io.IntList;
import cloudpicklejx.io.Output;
import cloudpicklejx.iterators.HeldEntries;
import cloudpicklejx.jdk.RefusedCodec;
import cloudpicklejx.objects.Anatomy;
import cloudpicklejx.objects.ObjectCodec;
import cloudpicklejx.statics.Statics;
import cloudpicklejx.statics.StaticsWriter;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** Numbers the Java objects of one dump, and picks the codec of each. {@link RecordWriter} does the walk. */
public final class GraphWriter {
  public final Externals externals;
  public final Nodes nodes = new Nodes();
  public final StaticsWriter statics;
  final RecordSink sink;
  /** Strings run no code and refer to nothing, so they need not wait for their turn. */
  final boolean writesStringsAtOnce;
  private final Classes classes;
  private final RecordWriter record = new RecordWriter(this);
  private final IntList roots = new IntList();
  private int rootsTaken;
  private final Set<String> classNames = new HashSet<>();
  /** In UTF-8, separated by spaces: those that Python has not fetched yet. */
  final Output newClassNames = new Output(0);
  private final Map<Class<?>, Treatment> treatments = new IdentityHashMap<>(8);
  private final Map<Codec, Integer> types = new IdentityHashMap<>(8);
  private Treatment lastTreatment = new Treatment(null, null, false);
  /** Null unless the records are for a reader in this JVM. */
  private SharedObjects shared;
  /** Null until an entry of a map is met. */
  private HeldEntries heldEntries;
  /** Null unless refusals are reported and the walk goes on. */
  private BiConsumer<Integer, Refusal> surveyor;
  private boolean isTentative;
  /** Set once: a hook that swallows a refusal must not leave a hole in the stream. */
  private Refusal refusal;

  /** What this dump has found out about one class. */
  private static final class Treatment {
    final Class<?> type;
    final Codec codec;
    final boolean mayBeConstant;
    /** The number of the type that all objects of the class but its constants are written as, or 0 if each needs a look. */
    int uniformType;

    Treatment(Class<?> type, Codec codec, boolean mayBeConstant) {
      this.type = type;
      this.codec = codec;
      this.mayBeConstant = mayBeConstant;
    }
  }

  /**
   * @param history null for a Pickler's first dump
   * @param reduced the classes that have a Python reducer; null for none
   */
  public GraphWriter(Classes classes, History history, Class<?>[] reduced) {
    this(classes, new Externals(history, reduced));
  }

  public GraphWriter(Classes classes, Externals externals) {
    this(classes, externals, new Records());
  }

  GraphWriter(Classes classes, Externals externals, RecordSink sink) {
    this.classes = classes;
    this.externals = externals;
    this.sink = sink;
    statics = new StaticsWriter(this::canWrite, sink instanceof Digest);
    writesStringsAtOnce = externals.leavesStrings();
  }

  /** For a copy within this JVM: what {@code copier} shares or has copied already is not written. */
  public void shareWith(DirectCopy copier) {
    shared = new SharedObjects(copier);
    statics.stayInThisJvm();
  }

  public SharedObjects shared() {
    return shared;
  }

  /** From now on what needs a hook or Python is refused, so that a failure has no effect. */
  void beTentative() {
    isTentative = true;
  }

  void checkNotTentative() {
    if (isTentative) {
      throw new Refusal("a tentative writer stops here");
    }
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
      treatments.clear();
      lastTreatment = new Treatment(null, null, false);
    }
    int node = record.writeRoot(root);
    roots.add(node);
    if (heldEntries != null && sink instanceof Records) {
      writeTies();
    }
    return node;
  }

  private void writeTies() {
    for (List<HeldEntries.Tie> ties; !(ties = heldEntries.takeTies(nodes)).isEmpty(); ) {
      ties.forEach(record::writeRoot);
    }
  }

  public HeldEntries heldEntries() {
    if (heldEntries == null) {
      heldEntries = new HeldEntries(shared != null ? shared.copiedDirectly() : externals.writtenEarlier());
    }
    return heldEntries;
  }

  /** Elements tend to bring objects of their own, and regrowing the index is dear. */
  void expect(int elements) {
    int records = 2 * Math.min(elements, 1 << 19);
    nodes.index.reserve((long) nodes.size() + records);
    sink.expect(records);
  }

  int visitString(String text) {
    int node = nodes.index.get(text);
    if (node != 0) {
      return node;
    }
    if (shared != null || statics.stringCodec(text) != null) {
      return visitOddString(text);
    }
    node = nodes.add(text, 0, 0);
    nodes.index.addMissed();
    sink.addString(node, text);
    return node;
  }

  private int visitOddString(String text) {
    if (shared != null) {
      return addString(text, true);
    }
    Codec constant = statics.stringCodec(text);
    int type = typeOf(constant);
    int node = addNode(text, type, true);
    record.writeLeaf(node, type, constant, text);
    return node;
  }

  private int addString(String text, boolean isShared) {
    int node = addNode(text, 0, isShared);
    if (shared != null) {
      shared.add(node, text, true);
    } else {
      sink.addString(node, text);
    }
    return node;
  }

  /** The object's node. If the object is new, its record is opened. */
  int visit(Object object) {
    Treatment treatment = treatmentOf(object.getClass());
    int node = nodes.index.get(object);
    if (node != 0) {
      externals.noteShared(node, nodes);
      return node;
    }
    if (treatment.uniformType == 0 || treatment.mayBeConstant && statics.constantCodec(object) != null) {
      return visitOdd(object, true);
    }
    node = nodes.add(object, treatment.uniformType, record.openNode());
    nodes.index.addMissed();
    record.open(node, treatment.uniformType, false, treatment.codec, object);
    return node;
  }

  int visitUnshared(Object object) {
    return visitOdd(object, false);
  }

  private int visitOdd(Object original, boolean isShared) {
    Integer known = !isShared || nodes.replaced.isEmpty() ? null : nodes.replaced.get(original);
    if (known != null) {
      externals.noteShared(known, nodes);
      checkFit(original, known);
      return known;
    }
    Object twin = shared == null ? null : shared.twinOf(original);
    if (twin != null) {
      int node = addNode(original, 0, isShared);
      shared.add(node, twin, twin == original);
      return node;
    }
    Object object = original;
    Codec codec;
    int type;
    try {
      codec = codecFor(object);
      boolean mayBeReplaced = object instanceof Serializable && !Classes.isJdk(object.getClass()) && !codec.isUniform();
      if (codec == ExternalCodec.INSTANCE || mayBeReplaced && !codec.isValue()) {
        checkNotTentative();
      }
      // As in the JDK, a replacement is itself replaced until its class stays the same.
      for (Object replacement = codec.replace(object); replacement != object; ) {
        if (replacement == null || isShared && nodes.index.get(replacement) != 0) {
          int node = replacement == null ? 0 : visit(replacement);
          nodes.replaced.put(original, node);
          return node;
        }
        boolean isLast = replacement.getClass() == object.getClass();
        object = replacement;
        codec = codecFor(object);
        replacement = isLast ? object : codec.replace(object);
      }
      if (object != original && !codec.resolves() && !fitsHolder(original, object)) {
        // The holder's field cannot take the replacement, and nothing will turn that back.
        object = original;
        codec = ObjectCodec.byFields(original.getClass());
      }
      type = typeOf(codec);
    } catch (Throwable e) {
      int node = addNode(original, 0, isShared);
      record.open(node, refuse(e, node, object), false, ExternalCodec.INSTANCE, original);
      return node;
    }
    if (type == 0) {
      int node = addString((String) object, isShared);
      noteReplacement(original, object, node, isShared);
      return node;
    }
    int node = addNode(object, type, isShared);
    noteReplacement(original, object, node, isShared);
    if (codec == ExternalCodec.INSTANCE) {
      externals.add(node, object, record.isInsideHook());
    } else if (object == original && shared == null && codec == uniformCodec(object)) {
      treatmentOf(object.getClass()).uniformType = type;
    }
    record.open(node, type, object != original && codec.resolves(), codec, object);
    return node;
  }

  private void noteReplacement(Object original, Object written, int node, boolean isShared) {
    if (written != original && isShared) {
      nodes.replaced.put(original, node);
    }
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

  /** The codec that writes this object, before any writeReplace. */
  public Codec codecFor(Object object) {
    if (externals.claims(object, record.openNode())) {
      return ExternalCodec.INSTANCE;
    }
    Treatment treatment = treatmentOf(object.getClass());
    Codec constant = treatment.mayBeConstant ? statics.constantCodec(object) : null;
    return constant != null ? constant : treatment.codec.choose(object, this);
  }

  /** The codec of this object, if it is that of every object of its class. Otherwise null. */
  public Codec uniformCodec(Object sample) {
    Treatment treatment = treatmentOf(sample.getClass());
    boolean isUniform = treatment.codec.isUniform() && !treatment.mayBeConstant;
    return isUniform && externals.claimsByClassAlone() && !externals.claims(sample, 0) ? treatment.codec : null;
  }

  /** Whether the object itself would be refused, whatever it refers to. */
  public boolean refuses(Object object) {
    try {
      return nodes.index.get(object) == 0 && codecFor(object) == null;
    } catch (Refusal e) {
      return true;
    }
  }

  private Treatment treatmentOf(Class<?> type) {
    Treatment treatment = lastTreatment;
    if (treatment.type != type) {
      treatment = treatments.get(type);
      if (treatment == null) {
        treatment = newTreatment(type);
        treatments.put(type, treatment);
      }
      lastTreatment = treatment;
    }
    return treatment;
  }

  private Treatment newTreatment(Class<?> type) {
    try {
      return new Treatment(type, Codecs.of(type), statics.mayBeConstant(type));
    } catch (LinkageError | RuntimeException e) {
      // Its members may name a class that is not on the class path. A reducer can still rebuild it.
      return new Treatment(type, new RefusedCodec(type, "looking at its class threw " + e), false);
    }
  }

  private int typeOf(Codec codec) {
    Integer type = codec.type == String.class ? Integer.valueOf(0) : types.get(codec);
    if (type == null) {
      if (codec.type != null) {
        mention(codec.type);
      }
      type = nodes.codecs.size();
      nodes.codecs.add(codec);
      types.put(codec, type);
      sink.addType(codec);
    }
    return type;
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
      nodes.edges.add(frame.node, record.references, frame.firstReference, record.referenceCount);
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
    Refusal found = error instanceof Refusal ? (Refusal) error : new Refusal("writing it threw " + error, error);
    found.blame(node, culprit);
    if (surveyor == null) {
      throw refusal = found;
    }
    int type = typeOf(ExternalCodec.INSTANCE);
    nodes.retype(node, type);
    externals.add(node, nodes.object(node), false);
    surveyor.accept(node, found);
    return type;
  }

  /** Notes that the stream needs a class, and returns its name. */
  public String mention(Class<?> type) {
    String name = classes.nameOf(type);
    Class<?> element = type;
    while (element.isArray()) {
      element = element.getComponentType();
    }
    if (!element.isPrimitive() && classNames.add(element.getName())) {
      byte[] spelled = element.getName().getBytes(StandardCharsets.UTF_8);
      if (newClassNames.size() > 0) {
        newClassNames.writeBits(' ', 1);
      }
      newClassNames.write(spelled, 0, spelled.length);
      statics.mention(element);
    }
    return name;
  }

  /** Writes a record that the reader acts on before it makes any other object of the batch. It has no references. */
  void writeAhead(Codec codec, Object object) {
    Records records = (Records) sink;
    int type = typeOf(codec);
    records.writeToHead(true);
    record.writeLeaf(addNode(object, type, false), type, codec, object);
    records.writeToHead(false);
  }

  /** Whether a dump of this object alone would succeed. */
  private boolean canWrite(Object object) {
    GraphWriter trial = new GraphWriter(classes, externals.withSameReducers());
    trial.statics.stayInThisJvm();
    try {
      trial.addRoot(object);
      return true;
    } catch (Refusal e) {
      return false;
    }
  }

  public Set<String> classNames() {
    return classNames;
  }

  /** The external nodes that the last root leads to. */
  public int[] externalsOfLastRoot() {
    return nodes.externalsBelow(roots.get(roots.size() - 1), externals.firstOpenNode());
  }

  /** The path to a node from the root that first reached it. */
  public String pathTo(int node) {
    return PathText.of(nodes.chainTo(node));
  }

  /** The batch of records and roots since the last call. */
  public List<Output> takeChunks() {
    Object state = statics.takeState();
    if (state != null) {
      writeAhead(Statics.STATE, state);
    }
    int first = rootsTaken;
    rootsTaken = roots.size();
    return ((Records) sink).take(roots, first);
  }
}
