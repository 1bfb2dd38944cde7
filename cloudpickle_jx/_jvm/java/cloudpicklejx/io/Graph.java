package cloudpicklejx.io;

/** Which node refers to which. Nodes are numbered from 1; 0 stands for null. */
public final class Graph {
  /** Each node's number of edges, followed by their targets. */
  private final IntList edges = new IntList();
  /** By node: where its count is. Nodes without edges share the zero at position 0. */
  private final IntList starts = new IntList();

  public Graph() {
    edges.add(0);
    starts.add(0);
  }

  /** The next {@code count} calls of {@link #addEdge} belong to this node. */
  public void open(int node, int count) {
    starts.set(node, count == 0 ? 0 : edges.size());
    if (count != 0) {
      edges.add(count);
    }
  }

  public void addEdge(int target) {
    edges.add(target);
  }

  public int firstEdge(int node) {
    return starts.get(node) + 1;
  }

  public int endEdge(int node) {
    int start = starts.get(node);
    return start + 1 + edges.get(start);
  }

  public int target(int edge) {
    return edges.get(edge);
  }
}
