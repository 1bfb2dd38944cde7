package cloudpicklejx.write;

import cloudpicklejx.catalog.Codecs;
import cloudpicklejx.codec.Bucketing;
import cloudpicklejx.codec.CallStack;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.io.IntList;
import cloudpicklejx.iterators.HeldEntries;
import cloudpicklejx.objects.HookOutput;
import cloudpicklejx.objects.ObjectCodec;
import java.util.Arrays;

/**
 * Writes records depth-first, in the order of the JDK's own streams.
 *
 * <p>A codec writes its object's bytes to {@link #data} and names what the object refers to. Those
 * targets are written after the codec has returned, so depth takes no Java stack: the open records lie
 * on stacks of this class's own. Only a hook, which needs its children complete before it goes on,
 * calls {@link #flush} and so recurses.
 */
final class RecordStack extends RecordWriter {
  private final GraphWriter writer;
  private final CallStack calls = new CallStack();
  /** The nodes that the open records refer to. */
  int[] references = new int[64];
  int referenceCount;
  /** The objects that are yet to be written, and where among the references each one's node goes. */
  private Object[] targets = new Object[32];
  private int[] targetReferences = new int[32];
  private int targetCount;
  /** Frame 0 belongs to no object: it refers to the root. */
  private Frame[] frames = Arrays.copyOf(new Frame[] {new Frame()}, 16);
  private int depth;
  private Frame top = frames[0];
  private HookOutput hookOutput;

  private static final class Unshared {
    final Object target;

    Unshared(Object target) {
      this.target = target;
    }
  }

  RecordStack(GraphWriter writer) {
    this.writer = writer;
  }

  @Override
  public void writeReference(Object target) {
    int position = addReferences(1);
    if (target == null) {
      references[position] = 0;
    } else if (target instanceof String && writer.writesStringsAtOnce) {
      int node = writer.visitString((String) target);
      references[position] = node;
    } else {
      addTarget(target, position);
    }
  }

  private void addTarget(Object target, int position) {
    if (targetCount == targets.length) {
      targets = Arrays.copyOf(targets, IntList.grown(targetCount));
      targetReferences = Arrays.copyOf(targetReferences, targets.length);
    }
    targets[targetCount] = target;
    targetReferences[targetCount++] = position;
    top.hasTargets = true;
  }

  @Override
  public void writeUnshared(Object target) {
    writeReference(target == null ? null : new Unshared(target));
  }

  @Override
  public void writeReferences(Object[] elements, int count) {
    if (top.elements != null) {
      for (int i = 0; i < count; i++) {
        writeReference(elements[i]);
      }
      return;
    }
    // Elements tend to bring objects of their own, and regrowing the index is dear.
    writer.nodes.index.reserve(writer.nodes.size() + 2L * Math.min(count, 1 << 19));
    top.hasTargets = true;
    top.elements = elements;
    top.elementCount = count;
    top.nextElement = 0;
    top.firstElementReference = addReferences(count);
  }

  @Override
  public void writeUnordered(Object[] items, int stride) {
    writeReferences(items, items.length);
    top.unorderedStride = stride;
  }

  @Override
  public int referenceCount() {
    return referenceCount;
  }

  @Override
  public boolean hasTargets() {
    return top.nextTarget < targetCount || top.nextElement < top.elementCount;
  }

  @Override
  public void then(Step rest) {
    top.rest = rest;
  }

  @Override
  public boolean isForDigest() {
    return writer.sink instanceof Digest;
  }

  @Override
  public Thread caller() {
    return calls.caller();
  }

  @Override
  public void flush() {
    writer.checkNotRefused();
    if (!hasTargets()) {
      return;
    }
    if (!calls.enter()) {
      calls.continueOnNewThread(this::flush);
      return;
    }
    try {
      writeTargets();
    } finally {
      calls.leave();
    }
    targetCount = top.nextTarget = top.firstTarget;
  }

  @Override
  public String mention(Class<?> type) {
    return writer.types.mention(type);
  }

  @Override
  public void keepBuckets(Object table, Object[] items, Bucketing bucketing, int buckets) {
    writer.hashedKeys.note(table, items, bucketing, buckets);
  }

  @Override
  public int nodeOf(Object object) {
    return writer.nodes.nodeOf(object);
  }

  @Override
  public boolean isRootOfEarlierBatch(Object object) {
    return writer.isRootOfEarlierBatch(object);
  }

  @Override
  public boolean refuses(Object object) {
    // An ordinary object is not asked, since it may lead back to the one that is being written.
    return !(Codecs.of(object.getClass()) instanceof ObjectCodec) && writer.treatments.refuses(object);
  }

  @Override
  public <T> T shared(Class<T> type) {
    if (type == HookOutput.class && hookOutput == null) {
      hookOutput = HookOutput.of(this);
    }
    return type.cast(
        type == HookOutput.class ? hookOutput : type == HeldEntries.class ? writer.heldEntries() : writer.statics);
  }

  boolean isInsideHook() {
    return calls.depth() > 1;
  }

  /** The node whose record is open, or 0. */
  int openNode() {
    return top.node;
  }

  int writeRoot(Object root) {
    writeReference(root);
    flush();
    return references[--referenceCount];
  }

  void writeLeaf(int node, int type, Codec codec, Object object) {
    Frame outer = top;
    open(node, type, false, codec, object);
    if (top != outer) {
      close(top);
    }
  }

  private void writeTargets() {
    for (int floor = depth; ; ) {
      Frame frame = top;
      if (frame.nextTarget < targetCount) {
        int position = targetReferences[frame.nextTarget];
        Object target = targets[frame.nextTarget++];
        int node = target instanceof Unshared ? writer.visitOdd(((Unshared) target).target, false) : writer.visit(target);
        references[position] = node;
      } else if (frame.nextElement < frame.elementCount) {
        int position = frame.firstElementReference + frame.nextElement;
        Object element = frame.elements[frame.nextElement++];
        int node = element == null ? 0 : writer.visit(element);
        references[position] = node;
      } else if (depth == floor) {
        return;
      } else if (frame.rest != null) {
        resume(frame);
      } else {
        close(frame);
      }
    }
  }

  /** Starts an object's record. It stays open while any of its targets is unwritten. */
  void open(int node, int type, boolean isReplacement, Codec codec, Object object) {
    if (++depth == frames.length) {
      frames = Arrays.copyOf(frames, IntList.grown(depth));
    }
    Frame frame = frames[depth];
    if (frame == null) {
      frame = frames[depth] = new Frame();
    }
    frame.node = node;
    frame.type = type;
    frame.isReplacement = isReplacement;
    frame.hasTargets = false;
    frame.firstByte = data.size();
    frame.firstReference = referenceCount;
    frame.firstTarget = frame.nextTarget = targetCount;
    top = frame;
    try {
      codec.write(object, this);
    } catch (Throwable e) {
      fail(frame, e);
    }
    if (!frame.hasTargets && frame.rest == null) {
      close(frame);
    }
  }

  private void resume(Frame frame) {
    Step rest = frame.rest;
    frame.rest = null;
    try {
      rest.run(this);
    } catch (Throwable e) {
      fail(frame, e);
    }
  }

  /** Returns only in a survey, where the refused object's record becomes that of an external. */
  private void fail(Frame frame, Throwable error) {
    frame.type = writer.refuse(error, frame.node);
    frame.isReplacement = false;
    frame.rest = null;
    frame.nextTarget = frame.firstTarget;
    drop(frame);
  }

  private void close(Frame frame) {
    writer.add(frame);
    drop(frame);
    top = frames[--depth];
  }

  private void drop(Frame frame) {
    data.resize(frame.firstByte);
    referenceCount = frame.firstReference;
    targetCount = frame.firstTarget;
    if (frame.elements != null) {
      frame.elements = null;
      frame.elementCount = frame.nextElement = frame.unorderedStride = 0;
    }
  }

  private int addReferences(int count) {
    int position = referenceCount;
    referenceCount = Math.addExact(position, count);
    if (referenceCount > references.length) {
      references = Arrays.copyOf(references, Math.max(referenceCount, IntList.grown(references.length)));
    }
    return position;
  }
}
