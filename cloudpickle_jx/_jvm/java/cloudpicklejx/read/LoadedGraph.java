package cloudpicklejx.read;

import cloudpicklejx.access.IdentityHashes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Bucketing;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.IntList;
import cloudpicklejx.io.ObjectList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** The objects of one load by node number, and the fields that point at them. */
final class LoadedGraph {
  private static final byte UNPARSED = 0;
  private static final byte OPEN = 1;
  private static final byte FINISHED = 2;
  private static final byte VALUE = 3;

  private final ObjectList objects = new ObjectList();
  /** Only for the nodes that are {@link #OPEN}. Most graphs have none. */
  private ObjectList nodes;
  private byte[] kinds = new byte[64];
  /** By node: the identity hash to give its object, or 0. */
  private final IntList hashes = new IntList();

  LoadedGraph() {
    addFinished(0, null, true);
  }

  /** One more than the highest node number so far. */
  int size() {
    return objects.size();
  }

  Object object(int number) {
    return objects.get(number);
  }

  List<Object> objects() {
    return objects;
  }

  /** Null for an object that is finished and that nothing can change any more. */
  Node node(int number) {
    return kind(number) == OPEN ? (Node) nodes.get(number) : null;
  }

  boolean isParsed(int number) {
    return kind(number) != UNPARSED;
  }

  boolean isSettled(int number) {
    return kind(number) >= FINISHED;
  }

  boolean isValue(int number) {
    return kind(number) == OPEN ? node(number).codec.isValue() : kind(number) == VALUE;
  }

  private byte kind(int number) {
    return number < kinds.length ? kinds[number] : UNPARSED;
  }

  /** Takes the hashes by which the keys of hash tables keep their places. They come before the keys' records. */
  void readHashes(Input in) {
    for (int left = in.readCount(); left > 0; left--) {
      int number = in.readCount();
      Bucketing bucketing = Bucketing.values()[in.readCount()];
      int buckets = in.readCount();
      int hash = (int) in.readBits(4);
      hashes.set(number, bucketing.anotherHash(hash, buckets, ThreadLocalRandom.current().nextInt()));
    }
  }

  private void giveHash(int number, Object object) {
    if (number < hashes.size() && hashes.get(number) != 0 && object != null) {
      IdentityHashes.giveFirst(object, hashes.get(number));
    }
  }

  void addFinished(int number, Object object, boolean isValue) {
    giveHash(number, object);
    put(number, object, isValue ? VALUE : FINISHED);
  }

  void add(Node node) {
    if (nodes == null) {
      nodes = new ObjectList();
    }
    nodes.set(node.number, node);
    put(node.number, null, OPEN);
  }

  /** Lets go of a finished node's record. */
  void settle(Node node) {
    kinds[node.number] = node.codec.isValue() ? VALUE : FINISHED;
    nodes.set(node.number, null);
  }

  private void put(int number, Object object, byte kind) {
    if (number >= kinds.length) {
      kinds = Arrays.copyOf(kinds, Math.max(number + 1, IntList.grown(kinds.length)));
    }
    kinds[number] = kind;
    objects.set(number, object);
  }

  /** Points a field, or an array element if the field is null, at a node's object, now and whenever that changes. */
  void link(int number, Object holder, InstanceField field, int index) {
    Node node = node(number);
    if (node == null || node.isCreated && !node.isUnresolved() && !node.mayBeSuperseded) {
      Link.set(holder, field, index, objects.get(number));
      return;
    }
    Link link = new Link(holder, field, index);
    if (node.links == null) {
      node.links = new ArrayList<>(2);
    }
    node.links.add(link);
    offer(node, link);
  }

  /** Gives a node its shell or its final object. */
  void set(Node node, Object object) {
    giveHash(node.number, object);
    objects.set(node.number, object);
    node.isCreated = true;
    if (node.links != null) {
      for (Link link : node.links) {
        offer(node, link);
      }
    }
  }

  private void offer(Node node, Link link) {
    Object object = objects.get(node.number);
    if (node.isCreated && (!node.isUnresolved() || node.hasShell() && link.accepts(object))) {
      link.update(object);
    }
  }
}
