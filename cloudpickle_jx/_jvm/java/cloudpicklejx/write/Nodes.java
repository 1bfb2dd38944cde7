package cloudpicklejx.write;

import cloudpicklejx.catalog.Codecs;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.io.IdentityIndex;
import cloudpicklejx.io.IntList;
import cloudpicklejx.io.ObjectList;
import cloudpicklejx.staticcodecs.SingletonParts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a writer knows of each object that it has met. Nodes are numbered from 1; 0 stands for null. */
public final class Nodes implements SingletonParts.Graph {
  /** By node: the object that is written, its type's number, and the node that first led to it. */
  private final ObjectList objects = new ObjectList();
  private final IntList types = new IntList();
  private final IntList parents = new IntList();
  /** By type. Type 0 is String. */
  final List<Codec> codecs = new ArrayList<>();
  /** What records refer to: each one's count, and then its targets. One that refers only to strings has no entry. */
  private final IntList edges = new IntList();
  /** By node: where its count is. Nodes without an entry share the zero at position 0. */
  private final IntList edgeStarts = new IntList();
  final IdentityIndex index = new IdentityIndex(objects);
  /** The objects that writeReplace has replaced, with their replacement's node. */
  final Map<Object, Integer> replaced = new IdentityHashMap<>(2);

  Nodes() {
    codecs.add(Codecs.of(String.class));
    add(null, 0, 0);
    edges.add(0);
  }

  int add(Object object, int type, int parent) {
    objects.add(object);
    types.add(type);
    parents.add(parent);
    edgeStarts.add(0);
    return objects.size() - 1;
  }

  public int size() {
    return objects.size();
  }

  public Object object(int node) {
    return objects.get(node);
  }

  int type(int node) {
    return types.get(node);
  }

  public Codec codec(int node) {
    return codecs.get(types.get(node));
  }

  /** The object's node, or 0 if it has not been written as itself. */
  public int nodeOf(Object object) {
    return index.get(object);
  }

  void setTargets(int node, int[] references, int from, int count) {
    edgeStarts.set(node, edges.size());
    edges.add(count);
    edges.addAll(references, from, count);
  }

  /** What the node's record refers to, once that is complete. */
  public int[] targets(int node) {
    return edges.slice(edgeStarts.get(node) + 1, edges.get(edgeStarts.get(node)));
  }

  void retype(int node, int type) {
    types.set(node, type);
  }

  /** The external nodes that a root leads to, through nodes from {@code first} on. */
  int[] externalsBelow(int root, int first) {
    IntList found = new IntList();
    IntList work = new IntList();
    Set<Integer> seen = new HashSet<>();
    work.add(root);
    while (work.size() > 0) {
      int node = work.pop();
      if (node >= first && seen.add(node)) {
        if (codec(node) == ExternalCodec.INSTANCE) {
          found.add(node);
        }
        Arrays.stream(targets(node)).forEach(work::add);
      }
    }
    return found.toArray();
  }

  /** Whether the way by which the dump first came to a node leads through this object. */
  boolean isReachedThrough(int node, Object object) {
    int wanted = nodeOf(object);
    int each = node;
    while (each > wanted) {
      each = parents.get(each);
    }
    return each == wanted;
  }

  /** The objects from the root that first reached a node down to that node. */
  List<Object> chainTo(int node) {
    Map<Integer, Object> originals = new HashMap<>();
    replaced.forEach((original, replacement) -> originals.put(replacement, original));
    List<Object> chain = new ArrayList<>();
    for (int each = node; each != 0; each = parents.get(each)) {
      chain.add(originals.getOrDefault(each, object(each)));
    }
    Collections.reverse(chain);
    return chain;
  }
}
