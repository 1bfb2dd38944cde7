package cloudpicklejx.write;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.io.Graph;
import cloudpicklejx.io.IdentityIndex;
import cloudpicklejx.io.IntList;
import cloudpicklejx.io.ObjectList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a writer knows of each object that it has met. */
public final class Nodes {
  public static final int WARM_BATCH = 32;
  /** A smaller index stays in the processor's cache by itself. */
  private static final int WARM_FROM = 1 << 15;

  private final Records records;
  /** By node: the object that is written, its type's number, and the node that first led to it. */
  private final ObjectList objects = new ObjectList();
  private final IntList types = new IntList();
  private final IntList parents = new IntList();

  public final Graph graph = new Graph();
  public final IdentityIndex index = new IdentityIndex(objects);
  /** The objects that writeReplace has replaced, with their replacement's node. */
  public final Map<Object, Integer> replaced = new IdentityHashMap<>(2);

  public Nodes(Records records) {
    this.records = records;
    add(null, 0, 0);
  }

  public int add(Object object, int type, int parent) {
    objects.add(object);
    types.add(type);
    parents.add(parent);
    return objects.size() - 1;
  }

  public int size() {
    return objects.size();
  }

  public Object object(int node) {
    return objects.get(node);
  }

  public int type(int node) {
    return types.get(node);
  }

  public void retype(int node, int type) {
    types.set(node, type);
  }

  public Codec codec(int node) {
    return records.codec(type(node));
  }

  /** Asks for the index cells of what the next few pending nodes refer to, all at once. */
  public void warm(IntList pending, int floor) {
    if (size() < WARM_FROM) {
      return;
    }
    Object[] upcoming = new Object[2 * WARM_BATCH];
    int count = 0;
    for (int i = pending.size() - 1; i >= Math.max(floor, pending.size() - WARM_BATCH); i--) {
      int node = pending.get(i);
      for (InstanceField slot : codec(node).referenceSlots()) {
        if (count < upcoming.length) {
          upcoming[count++] = slot.get(object(node));
        }
      }
    }
    index.warm(upcoming, 0, count);
  }

  /** The external nodes that a root leads to, through nodes from {@code first} on. */
  public int[] externalsBelow(int root, int first) {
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
        for (int edge = graph.firstEdge(node); edge < graph.endEdge(node); edge++) {
          work.add(graph.target(edge));
        }
      }
    }
    return found.toArray();
  }

  /** The objects from the root that first reached a node down to that node. */
  public List<Object> chainTo(int node) {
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
