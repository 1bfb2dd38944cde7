package cloudpicklejx.read;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.containers.Suspect;
import cloudpicklejx.io.Input;
import java.io.ObjectInputValidation;
import java.util.function.Predicate;

/** A cursor over one object's record: its bytes, and the nodes that it refers to. */
public final class RecordReader extends Input {
  public final GraphReader reader;
  private final LoadedGraph graph;
  private final Assembler assembler;
  /** Null if all that the record refers to is finished already. */
  private Node node;
  private int[] references;
  private int referenceCount;
  private int nextReference;

  RecordReader(GraphReader reader, LoadedGraph graph, Assembler assembler) {
    super(null, 0);
    this.reader = reader;
    this.graph = graph;
    this.assembler = assembler;
  }

  RecordReader moveTo(Node target) {
    node = target;
    return moveTo(target.bytes, target.position, target.references, target.references.length);
  }

  RecordReader moveTo(byte[] chunk, int start, int[] targets, int count) {
    if (bytes != chunk) {
      bytes = chunk;
      end = chunk.length;
    }
    if (references != targets) {
      references = targets;
    }
    position = start;
    referenceCount = count;
    nextReference = 0;
    return this;
  }

  /** A second cursor at the same place. Outside a cycle, it is good only until the codec's call returns. */
  public RecordReader copy() {
    RecordReader copy = new RecordReader(reader, graph, assembler).moveTo(bytes, position, references, referenceCount);
    copy.node = node;
    copy.nextReference = nextReference;
    return copy;
  }

  /** Returns a cursor into what a hook wrote, and moves this one past it. */
  public RecordReader enterTokens() {
    int length = (int) readBits(4);
    int count = (int) readBits(4);
    RecordReader inside = copy();
    skip(length);
    skipReferences(count);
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
    return referenceCount - nextReference;
  }

  public void skipReferences(int count) {
    nextReference += count;
  }

  public boolean nextIsValue() {
    return graph.isValue(references[nextReference]);
  }

  public boolean nextIsFinished() {
    return graph.isSettled(references[nextReference]);
  }

  /** Whether each of the record's references is finished, or has a shell that stays and passes the test. */
  public boolean areAllFinishedOr(Predicate<Object> test) {
    for (int i = 0; node != null && i < referenceCount; i++) {
      Node open = graph.node(references[i]);
      if (open != null
          && !(open.isCreated && open.hasShell() && !open.isUnresolved() && test.test(graph.object(open.number)))) {
        return false;
      }
    }
    return true;
  }

  /** Whether {@link Codec#fill} has run, or was to run, for this record. */
  public boolean isFilled() {
    return node == null || node.isFilled;
  }

  /** Whether what the record refers to may be part of a cycle. */
  public boolean mayMeetCycle() {
    return node != null;
  }

  /** Whether a hook may look at this object before it is finished. */
  public boolean isHeldBack() {
    return node != null && node.isHeldBack;
  }

  /** Points a field at the next reference, now or as soon as that has its final object. */
  public void link(Object holder, InstanceField field) {
    if (node == null) {
      field.set(holder, graph.object(next()));
    } else {
      graph.link(next(), holder, field, 0);
    }
  }

  public void linkElements(Object[] array, int from, int to) {
    for (int i = from; i < to; i++) {
      if (node == null) {
        array[i] = graph.object(next());
      } else {
        graph.link(next(), array, null, i);
      }
    }
  }

  /** Finishes the next reference, as far as cycles allow. */
  public void prepare() {
    assembler.prepare(next());
  }

  /** The next reference's object as it is now, which may be an empty shell or null. */
  public Object takeShell() {
    return assembler.shellOf(next());
  }

  /** Whether Python holds this record's shell already, so that no other object can take its place. */
  public boolean isGivenToPython() {
    return node != null && node.isGivenToPython;
  }

  /** Finishes the references that a hook left unread, too. */
  public void prepareAll() {
    if (node != null) {
      assembler.completeChildren(node);
    }
  }

  /** The next reference, for code that keeps it where it cannot be corrected later. */
  public Object take() {
    return assembler.take(next(), false);
  }

  /** The same for a hook, which may hash what it gets, and gets an unresolved replacement as it does from the JDK. */
  public Object takeForHook() {
    assembler.prepareKey(references[nextReference], true);
    return assembler.take(next(), true);
  }

  /**
   * Puts the next reference into an array, and returns whether it is there yet. If it is not, the
   * element keeps its value until the object exists.
   */
  public boolean takeInto(Object[] array, int index, boolean isKey) {
    int target = next();
    if (isKey) {
      assembler.prepareKey(target, false);
    }
    assembler.prepare(target);
    if (assembler.lacksObject(target)) {
      graph.link(target, array, null, index);
      return false;
    }
    array[index] = graph.object(target);
    return true;
  }

  /** All that refers to the next reference is pointed at {@code object} instead. */
  public void supersede(Object object) {
    assembler.supersede(next(), object);
  }

  /** While a hook waits for its default fields: how to set them early, should its object be needed as a key. */
  public void setLanding(Runnable landFields) {
    if (node != null) {
      node.landFields = landFields;
    }
  }

  public boolean mayBeNeededEarly() {
    return node != null && node.codec.has(Codec.Trait.KEY_BY_VALUE);
  }

  /** A hook is about to use the containers between this cursor and {@code later}. */
  public void repairUpTo(RecordReader later) {
    for (int each = nextReference; node != null && each < later.nextReference; each++) {
      assembler.repair(references[each], node);
    }
  }

  /** Builds a container, and checks it again later if its keys may still change. */
  public void watch(Suspect suspect) {
    assembler.watch(node, suspect);
  }

  /** Runs an action once the containers that this record leads to are built for good. */
  public void afterContainers(Runnable action) {
    assembler.afterContainers(node, action);
  }

  /** Runs an action once all that this record refers to can be finished. */
  public void afterAll(Runnable action) {
    assembler.afterAll(node, action);
  }

  /**
   * Runs an action once all that this record leads to is complete. That is at once if it can be, and as the whole
   * load ends if it leads to Python objects.
   */
  public void afterPython(Runnable action) {
    assembler.afterPython(node, action);
  }

  /** Leaves the record's unread references until the walk is over, and runs an action once they are finished. */
  public void afterWalk(Runnable action) {
    assembler.afterWalk(node, action);
  }

  /** Runs an action once this object is finished, and all the hooks and validations so far have run. */
  public void afterValidations(Runnable action) {
    assembler.repairs.afterValidations.put(node, action);
  }

  public void registerValidation(ObjectInputValidation validation, int priority) {
    assembler.validations.add(validation, priority, reader.keepsJdkOrder());
  }

  /** The thread that asked for the load. Deep hooks may run on another. */
  public Thread caller() {
    return assembler.calls.caller();
  }

  private int next() {
    return references[nextReference++];
  }
}
