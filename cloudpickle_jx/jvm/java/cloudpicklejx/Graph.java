package cloudpicklejx;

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
}
