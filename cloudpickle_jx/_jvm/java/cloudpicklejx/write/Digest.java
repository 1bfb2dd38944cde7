package cloudpicklejx.write;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Classes;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.io.IntList;
import cloudpicklejx.io.Memory;
import cloudpicklejx.io.ObjectList;
import cloudpicklejx.io.Output;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A digest of Java objects that is the same in every JVM for the same values and the same sharing.
 *
 * <p>Node numbers follow the order of hash tables, which may follow identity hashes. So the records are
 * kept, each node gets a colour that depends on its values alone, and the digest walks the graph again
 * with each table's entries sorted by colour. Colours only pick the order: two different graphs get
 * different digests even where colours tie.
 */
public final class Digest implements RecordSink {
  /** How many references deep a colour looks inside a cycle. Outside cycles it sees everything. */
  private static final int ROUNDS = 12;
  /** How many bytes are hashed at a time. */
  private static final int WINDOW = 1 << 16;

  private final GraphWriter writer;
  /** By node: which of the roots it is. Python cannot tell, since JPype makes a new wrapper at each access. */
  private final Map<Integer, Integer> rootNumbers = new HashMap<>();
  private final IntList newRoots = new IntList();
  private final ObjectList records = new ObjectList();
  /** The records that have no colour yet, in the order of writing: each after what it refers to, unless a cycle leads back. */
  private final List<Entry> written = new ArrayList<>();
  private final List<byte[]> typeDigests = new ArrayList<>();
  private final MessageDigest sha;
  private final List<External> externals = new ArrayList<>();
  private boolean hasUnordered;
  private int ranks;

  private static final class Entry {
    /** The type and the data. */
    byte[] label;
    int[] references;
    /** The references from {@code first} to {@code end} are entries of {@code stride} references, in no order. */
    int first;
    int end;
    int stride;
    boolean isValue;
    External external;
    /** Of the label alone, and then of all that the node leads to. */
    long ownColour;
    long colour;
    boolean leadsToCycle;
    /** The position in the digest's own walk, from 1; 0 until that gets here. */
    int rank;
  }

  /** @param reduced the classes that have a Python reducer; null for none */
  public Digest(Classes classes, Class<?>[] reduced) throws NoSuchAlgorithmException {
    writer = new GraphWriter(classes, new Externals(null, reduced), this);
    sha = MessageDigest.getInstance("SHA-256");
    typeDigests.add(new byte[0]);
  }

  /** False also if either is refused, or holds a Python object. */
  public static boolean areSame(Object one, Object other, Classes classes) {
    try {
      Digest first = new Digest(classes, null);
      Digest second = new Digest(classes, null);
      first.addRoot(one);
      second.addRoot(other);
      return first.take().equals(second.take()) && first.takeExternals() == null;
    } catch (Refusal | NoSuchAlgorithmException e) {
      return false;
    }
  }

  /** Numbers the roots from 0 on, in the order of first calls. Null is -1. */
  public int addRoot(Object root) {
    int node = writer.addRoot(root);
    if (node != 0 && rootNumbers.putIfAbsent(node, rootNumbers.size()) == null) {
      newRoots.add(node);
    }
    return rootNumbers.getOrDefault(node, -1);
  }

  /** The digest, as text, of the roots since the last call and of all that they newly lead to. */
  public String take() {
    for (External external : writer.externals.takeNew()) {
      Entry entry = entry(external.node);
      if (external.isLargeArray()) {
        entry.label = digestOfArray(external.object);
      } else {
        entry.external = external;
      }
    }
    if (hasUnordered) {
      colour();
    }
    return Base64.getEncoder().encodeToString(walk());
  }

  /** The Python objects and the objects with reducers, which the digest leaves out, in a lasting order. Null for none. */
  public External[] takeExternals() {
    External[] taken = externals.isEmpty() ? null : externals.toArray(new External[0]);
    externals.clear();
    return taken;
  }

  @Override
  public void addType(Codec codec) {
    sha.update(codec.name.getBytes(StandardCharsets.UTF_8));
    typeDigests.add(Arrays.copyOf(sha.digest(codec.layout()), 16));
  }

  @Override
  public void addString(int node, String text) {
    Output label = new Output(text.length() + 8);
    label.writeCount(0);
    label.writeString(text);
    add(node, label, new int[0]).isValue = true;
  }

  @Override
  public void add(Frame frame, RecordStack record) {
    int size = record.data.size() - frame.firstByte;
    Output label = new Output(size + 17);
    label.writeCount(frame.isReplacement ? 2 : 1);
    label.write(typeDigests.get(frame.type), 0, 16);
    label.write(record.data.buffer(), frame.firstByte, size);
    Entry entry =
        add(frame.node, label, Arrays.copyOfRange(record.references, frame.firstReference, record.referenceCount));
    entry.isValue = writer.nodes.codec(frame.node).isValue() && entry.references.length == 0;
    if (frame.unorderedStride != 0) {
      hasUnordered = true;
      entry.first = frame.firstElementReference - frame.firstReference;
      entry.end = entry.first + frame.elementCount;
      entry.stride = frame.unorderedStride;
    }
  }

  private Entry add(int node, Output label, int[] references) {
    Entry entry = new Entry();
    entry.label = label.toArray();
    entry.references = references;
    for (int target : references) {
      entry.leadsToCycle |= target != 0 && (entry(target) == null || entry(target).leadsToCycle);
    }
    records.set(node, entry);
    written.add(entry);
    return entry;
  }

  private Entry entry(int node) {
    return node < records.size() ? (Entry) records.get(node) : null;
  }

  private byte[] digestOfArray(Object array) {
    sha.update(array.getClass().getName().getBytes(StandardCharsets.UTF_8));
    int width = Memory.width(array.getClass());
    Output window = new Output(WINDOW);
    for (int done = 0, length = Array.getLength(array); done < length; done += window.size() / width) {
      window.resize(0);
      Memory.write(array, width, done, Math.min(length - done, WINDOW / width), window);
      sha.update(window.buffer(), 0, window.size());
    }
    return sha.digest();
  }

  private void colour() {
    List<Entry> cyclic = new ArrayList<>();
    for (Entry entry : written) {
      entry.ownColour = colourOf(entry.label);
      if (entry.leadsToCycle) {
        cyclic.add(entry);
      } else {
        entry.colour = nextColour(entry);
      }
    }
    written.clear();
    // Which reference closes a cycle depends on the order of writing, so these all change colour at once.
    long[] next = new long[cyclic.size()];
    for (int round = 0; round < ROUNDS; round++) {
      for (int i = 0; i < next.length; i++) {
        next[i] = nextColour(cyclic.get(i));
      }
      for (int i = 0; i < next.length; i++) {
        cyclic.get(i).colour = next[i];
      }
    }
  }

  private static long colourOf(byte[] label) {
    ByteBuffer bytes = ByteBuffer.wrap(label);
    long colour = label.length;
    while (bytes.hasRemaining()) {
      colour = mix(colour, bytes.remaining() >= Long.BYTES ? bytes.getLong() : bytes.get());
    }
    return colour;
  }

  private long nextColour(Entry entry) {
    long unordered = 0;
    for (int i = entry.first; i < entry.end; i += entry.stride) {
      unordered += colourOf(entry, i, i + entry.stride);
    }
    long colour = mix(entry.ownColour, colourOf(entry, 0, entry.first));
    return mix(mix(colour, unordered), colourOf(entry, entry.end, entry.references.length));
  }

  private long colourOf(Entry entry, int from, int to) {
    long colour = 0;
    for (int i = from; i < to; i++) {
      colour = mix(colour, entry.references[i] == 0 ? 0 : entry(entry.references[i]).colour);
    }
    return colour;
  }

  private static long mix(long state, long more) {
    long mixed = (Long.rotateLeft(state, 23) ^ more) * 0x9E3779B97F4A7C15L + 1;
    return mixed ^ mixed >>> 31;
  }

  /** Breadth first. A value is spelled out wherever it stands, since sharing one means nothing. */
  private byte[] walk() {
    List<Entry> queue = new ArrayList<>();
    Output out = new Output();
    writeReferences(newRoots.toArray(), queue, out);
    newRoots.clear();
    for (int i = 0; i < queue.size(); i++) {
      Entry entry = queue.get(i);
      writeLabel(entry, out);
      writeReferences(entry.stride == 0 ? entry.references : sortedReferences(entry), queue, out);
      if (entry.external != null) {
        externals.add(entry.external);
      }
      if (out.size() >= WINDOW) {
        sha.update(out.buffer(), 0, out.size());
        out.resize(0);
      }
    }
    return sha.digest(out.toArray());
  }

  private void writeReferences(int[] references, List<Entry> queue, Output out) {
    out.writeCount(references.length);
    for (int node : references) {
      Entry target = node == 0 ? null : entry(node);
      if (target == null) {
        out.writeCount(0);
      } else if (target.isValue) {
        out.writeCount(1);
        writeLabel(target, out);
      } else {
        if (target.rank == 0) {
          queue.add(target);
          target.rank = ++ranks;
        }
        out.writeCount(1 + target.rank);
      }
    }
  }

  private void writeLabel(Entry entry, Output out) {
    out.writeCount(entry.label.length);
    out.write(entry.label, 0, entry.label.length);
  }

  private int[] sortedReferences(Entry entry) {
    List<Integer> starts = new ArrayList<>();
    for (int i = entry.first; i < entry.end; i += entry.stride) {
      starts.add(i);
    }
    // Keys that look alike are told apart by where the walk has met them already.
    starts.sort(
        Comparator.<Integer>comparingLong(start -> colourOf(entry, start, start + entry.stride))
            .thenComparingInt(start -> entry.references[start] == 0 ? 0 : entry(entry.references[start]).rank));
    int[] sorted = entry.references.clone();
    for (int i = 0; i < starts.size(); i++) {
      System.arraycopy(entry.references, starts.get(i), sorted, entry.first + i * entry.stride, entry.stride);
    }
    return sorted;
  }
}
