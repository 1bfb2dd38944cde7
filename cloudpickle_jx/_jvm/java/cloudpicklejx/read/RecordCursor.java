package cloudpicklejx.read;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.catalog.Codecs;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.Suspect;
import cloudpicklejx.objects.HookInput;
import cloudpicklejx.write.Digest;
import java.io.ObjectInputValidation;
import java.util.List;
import java.util.function.Predicate;

/** Gives a codec one record at a time, and passes what it asks for on to the {@link Assembler}. */
final class RecordCursor extends RecordReader {
  private final GraphReader reader;
  private final LoadedGraph graph;
  private final Assembler assembler;
  /** Null if all that the record refers to is finished already. */
  private Node node;
  private int[] references;
  private int referenceCount;
  private int nextReference;

  RecordCursor(GraphReader reader, LoadedGraph graph, Assembler assembler) {
    super(reader.classes);
    this.reader = reader;
    this.graph = graph;
    this.assembler = assembler;
  }

  RecordCursor moveTo(Node target) {
    node = target;
    return moveTo(target.bytes, target.position, target.references, target.references.length);
  }

  RecordCursor moveTo(byte[] chunk, int start, int[] targets, int count) {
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

  @Override
  public RecordReader copy() {
    RecordCursor copy = new RecordCursor(reader, graph, assembler).moveTo(bytes, position, references, referenceCount);
    copy.node = node;
    copy.nextReference = nextReference;
    return copy;
  }

  @Override
  public int referencesLeft() {
    return referenceCount - nextReference;
  }

  @Override
  public void skipReferences(int count) {
    nextReference += count;
  }

  @Override
  public boolean nextIsValue() {
    return graph.isValue(references[nextReference]);
  }

  @Override
  public boolean nextIsFinished() {
    return graph.isSettled(references[nextReference]);
  }

  @Override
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

  @Override
  public boolean isFilled() {
    return node == null || node.isFilled;
  }

  @Override
  public boolean mayMeetCycle() {
    return node != null;
  }

  @Override
  public boolean isHeldBack() {
    return node != null && node.isHeldBack;
  }

  @Override
  public void link(Object holder, InstanceField field) {
    if (node == null) {
      field.set(holder, graph.object(next()));
    } else {
      graph.link(next(), holder, field, 0);
    }
  }

  @Override
  public void linkElements(Object[] array, int from, int to) {
    for (int i = from; i < to; i++) {
      if (node == null) {
        array[i] = graph.object(next());
      } else {
        graph.link(next(), array, null, i);
      }
    }
  }

  @Override
  public void prepare() {
    assembler.prepare(next());
  }

  @Override
  public Object takeShell() {
    return assembler.shellOf(next());
  }

  @Override
  public boolean isGivenToPython() {
    return node != null && node.isGivenToPython;
  }

  @Override
  public void prepareAll() {
    if (node != null) {
      assembler.completeChildren(node);
    }
  }

  @Override
  public Object take() {
    return assembler.take(next(), false);
  }

  @Override
  public Object takeForHook() {
    assembler.prepareKey(references[nextReference], true);
    return assembler.take(next(), true);
  }

  @Override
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

  @Override
  public void supersede(Object object) {
    assembler.supersede(next(), object);
  }

  @Override
  public void setLanding(Runnable landFields) {
    if (node != null) {
      node.landFields = landFields;
    }
  }

  @Override
  public boolean mayBeNeededEarly() {
    return node != null && node.codec.has(Codec.Trait.KEY_BY_VALUE);
  }

  @Override
  public void repairUpTo(RecordReader later) {
    for (int each = nextReference; node != null && each < ((RecordCursor) later).nextReference; each++) {
      assembler.repair(references[each], node);
    }
  }

  @Override
  public void watch(Suspect suspect) {
    assembler.watch(node, suspect);
  }

  @Override
  public void afterContainers(Runnable action) {
    assembler.afterContainers(node, action);
  }

  @Override
  public void afterAll(Runnable action) {
    assembler.afterAll(node, action);
  }

  @Override
  public void afterPython(Runnable action) {
    assembler.afterPython(node, action);
  }

  @Override
  public void afterWalk(Runnable action) {
    assembler.afterWalk(node, action);
  }

  @Override
  public void afterValidations(Runnable action) {
    assembler.repairs.afterValidations.put(node, action);
  }

  @Override
  public void registerValidation(ObjectInputValidation validation, int priority) {
    assembler.validations.add(validation, priority);
  }

  @Override
  public Thread caller() {
    return assembler.calls.caller();
  }

  @Override
  public boolean isOlderThan(int version) {
    return reader.isOlderThan(version);
  }

  @Override
  public List<Object> objects() {
    return graph.objects();
  }

  @Override
  public Codec codecOf(Class<?> type) {
    return Codecs.of(type);
  }

  @Override
  public boolean haveSameState(Object one, Object other) {
    return Digest.areSame(one, other, classes);
  }

  @Override
  public <T> T shared(Class<T> type) {
    return type.cast(type == HookInput.class ? reader.hookInput() : reader.statics);
  }

  private int next() {
    return references[nextReference++];
  }
}
