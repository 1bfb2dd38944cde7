package cloudpicklejx.write;

import cloudpicklejx.io.IntList;

/** Which node refers to which. A node that refers only to strings has no edges. */
final class Edges {
  /** Each node's number of edges, followed by their targets. */
  private final IntList edges = new IntList();
  /** By node: where its count is. Nodes without edges share the zero at position 0. */
  private final IntList starts = new IntList();

  Edges() {
    edges.add(0);
  }

  void add(int node, int[] targets, int from, int to) {
    if (from < to) {
      starts.set(node, edges.size());
      edges.add(to - from);
      for (int i = from; i < to; i++) {
        edges.add(targets[i]);
      }
    }
  }

  int firstEdge(int node) {
    return start(node) + 1;
  }

  int endEdge(int node) {
    return start(node) + 1 + edges.get(start(node));
  }

  int target(int edge) {
    return edges.get(edge);
  }

  private int start(int node) {
    return node < starts.size() ? starts.get(node) : 0;
  }
}
