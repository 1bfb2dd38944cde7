package cloudpicklejx;

import java.util.BitSet;

/** Which node refers to which. Nodes are numbered from 1; 0 stands for null. */
final class Graph {
  private final IntList targets = new IntList();
  private final IntList starts = new IntList();
  private final IntList ends = new IntList();

  void open(int node) {
    starts.set(node, targets.size());
    ends.set(node, targets.size());
  }

  /** Adds an edge to the node that was opened last. */
  void addEdge(int node, int target) {
    targets.add(target);
    ends.set(node, targets.size());
  }

  int firstEdge(int node) {
    return starts.get(node);
  }

  int endEdge(int node) {
    return ends.get(node);
  }

  int target(int edge) {
    return targets.get(edge);
  }

  /** Adds to {@code marked} every node in [from, to) that leads to a marked node. */
  void markAncestors(BitSet marked, int from, int to) {
    // Each node's incoming edges, as linked lists threaded through two arrays.
    int[] firstSource = new int[to - from];
    IntList sources = new IntList();
    IntList next = new IntList();
    IntList work = new IntList();
    for (int node = from; node < to; node++) {
      for (int edge = firstEdge(node); edge < endEdge(node); edge++) {
        int target = target(edge);
        if (target >= from) {
          sources.add(node);
          next.add(firstSource[target - from]);
          firstSource[target - from] = sources.size();
        } else if (marked.get(target)) {
          marked.set(node);
        }
      }
      if (marked.get(node)) {
        work.add(node);
      }
    }
    while (work.size() > 0) {
      for (int link = firstSource[work.pop() - from]; link != 0; link = next.get(link - 1)) {
        int source = sources.get(link - 1);
        if (!marked.get(source)) {
          marked.set(source);
          work.add(source);
        }
      }
    }
  }
}
