package cloudpicklejx.write;

import cloudpicklejx.Jdk;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.io.IntList;
import cloudpicklejx.io.Output;
import java.util.ArrayList;
import java.util.List;

/** Frames records into chunks of bytes, so that no array's limit bounds a graph. docs/format.md has the layout. */
public final class Records implements RecordSink {
  /** An entry starts with one of these tags, or with RECORD plus twice its type's number, plus 1 for a replacement. */
  public static final int TYPE = 0;
  public static final int ROOTS = 1;
  public static final int STRING = 2;
  public static final int RECORD = 3;
  /** Strings are type 0 and have entries of their own, which leaves these two tags free. */
  public static final int HEADER = 3;
  public static final int HASHES = 4;

  private static final int CHUNK = 1 << 16;
  /** For how many references room is made at a time. A power of two. */
  private static final int FEW = 256;

  /** A batch's types come first, so that the reader knows its classes before it makes any object. */
  private Output head = new Output(2048);
  private List<Output> chunks = new ArrayList<>();
  private Output out = new Output(4096);
  private boolean writesToHead;
  /** The node of the last entry in {@link #out}. */
  private int lastNode;

  Records() {
    head.writeCount(HEADER);
    head.writeCount(Jdk.VERSION);
  }

  @Override
  public void addType(Codec codec) {
    byte[] layout = codec.layout();
    head.writeCount(TYPE);
    head.writeString(codec.name);
    head.writeCount(layout.length);
    head.write(layout, 0, layout.length);
  }

  /** While this is on, records go ahead of the batch's others. They must refer to nothing, and be one at most. */
  void writeToHead(boolean on) {
    writesToHead = on;
  }

  @Override
  public void add(Frame frame, RecordStack record) {
    int size = record.data.size() - frame.firstByte;
    Output target = writesToHead ? head : room(size);
    int[] references = record.references;
    int end = record.referenceCount;
    byte[] bytes = target.reserve(size + Output.COUNT_SIZE * (4L + Math.min(end - frame.firstReference, FEW)));
    int at = Output.putCount(bytes, target.size(), RECORD + frame.type * 2 + (frame.isReplacement ? 1 : 0));
    at = Output.putCount(bytes, at, step(writesToHead ? 0 : lastNode, frame.node));
    lastNode = writesToHead ? lastNode : frame.node;
    at = Output.putCount(bytes, at, end - frame.firstReference);
    for (int i = frame.firstReference, last = frame.node; i < end; i++) {
      if ((i - frame.firstReference & FEW - 1) == FEW - 1) {
        target.resize(at);
        bytes = target.reserve(size + Output.COUNT_SIZE * (FEW + 1L));
      }
      at = Output.putCount(bytes, at, references[i] == 0 ? 0 : 1 + step(last, references[i]));
      last = references[i] == 0 ? last : references[i];
    }
    at = Output.putCount(bytes, at, size);
    System.arraycopy(record.data.buffer(), frame.firstByte, bytes, at, size);
    target.resize(at + size);
  }

  @Override
  public void addString(int node, String text) {
    Output target = room(text.length());
    byte[] bytes = target.reserve(1 + Output.COUNT_SIZE);
    bytes[target.size()] = STRING;
    target.resize(Output.putCount(bytes, target.size() + 1, step(lastNode, node)));
    lastNode = node;
    target.writeString(text);
  }

  /** A node is stored as its distance from an earlier one, which is mostly small. The lowest bit is the sign. */
  private static int step(int from, int to) {
    return to - from << 1 ^ to - from >> 31;
  }

  /** The reverse of {@link #step}. */
  public static int after(int from, int step) {
    return from + (step >>> 1 ^ -(step & 1));
  }

  private Output room(int size) {
    if (out.size() + (long) size > CHUNK && out.size() > 0) {
      chunks.add(out);
      out = new Output(CHUNK + CHUNK / 32);
      lastNode = 0;
    }
    return out;
  }

  /** Hands over one batch: the records since the last call, and these roots. */
  List<Output> take(IntList roots, int firstRoot, HashedKeys keys) {
    keys.writeTo(head);
    out.writeCount(ROOTS);
    out.writeCount(roots.size() - firstRoot);
    for (int i = firstRoot; i < roots.size(); i++) {
      out.writeCount(roots.get(i));
    }
    List<Output> batch = chunks;
    batch.add(out);
    if (head.size() > 0) {
      batch.add(0, head);
      head = new Output(0);
    }
    chunks = new ArrayList<>();
    out = new Output(64);
    lastNode = 0;
    return batch;
  }
}
