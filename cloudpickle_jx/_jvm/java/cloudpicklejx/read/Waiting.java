package cloudpicklejx.read;

import cloudpicklejx.io.Graph;
import cloudpicklejx.io.IntList;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** The nodes that lead to an external, and so cannot finish before Python has supplied it. */
public final class Waiting {
  /** By node: the highest external that it leads to, or 0. Python supplies them in that order. */
  private int[] lastExternal = new int[0];

  private final TreeMap<Integer, IntList> byExternal = new TreeMap<>();
  /** Every external below this has been supplied. */
  private int released;

  public boolean isEmpty() {
    return lastExternal.length == 0;
  }

  public boolean leadsToExternal(int node) {
    return node < lastExternal.length && lastExternal[node] != 0;
  }

  public boolean mustWait(int node) {
    return leadsToExternal(node) && lastExternal[node] >= released;
  }

  /** Takes in the new nodes [from, to), of which these are externals. */
  public void add(Graph graph, int from, int to, IntList externals) {
    if (isEmpty() && externals.size() == 0) {
      return;
    }
    if (lastExternal.length < to) {
      lastExternal = Arrays.copyOf(lastExternal, Math.max(to, IntList.grown(lastExternal.length)));
    }
    TreeMap<Integer, IntList> seeds = new TreeMap<>();
    for (int i = 0; i < externals.size(); i++) {
      listAt(seeds, externals.get(i)).add(externals.get(i));
    }
    // Each node's incoming edges, as linked lists threaded through two arrays.
    int[] firstSource = new int[to - from];
    IntList sources = new IntList();
    IntList next = new IntList();
    for (int node = from; node < to; node++) {
      for (int edge = graph.firstEdge(node); edge < graph.endEdge(node); edge++) {
        int target = graph.target(edge);
        if (target >= from) {
          sources.add(node);
          next.add(firstSource[target - from]);
          firstSource[target - from] = sources.size();
        } else if (leadsToExternal(target)) {
          listAt(seeds, lastExternal[target]).add(node);
        }
      }
    }
    // Highest first, so that the first mark a node gets is its last.
    for (Map.Entry<Integer, IntList> seed : seeds.descendingMap().entrySet()) {
      IntList work = seed.getValue();
      while (work.size() > 0) {
        int node = work.pop();
        if (lastExternal[node] == 0) {
          lastExternal[node] = seed.getKey();
          listAt(byExternal, seed.getKey()).add(node);
          for (int link = firstSource[node - from]; link != 0; link = next.get(link - 1)) {
            work.add(sources.get(link - 1));
          }
        }
      }
    }
  }

  /** The nodes that may finish now that every external below {@code end} is there, in order. */
  public int[] release(int end) {
    released = end;
    IntList free = new IntList();
    while (!byExternal.isEmpty() && byExternal.firstKey() < end) {
      IntList nodes = byExternal.pollFirstEntry().getValue();
      while (nodes.size() > 0) {
        free.add(nodes.pop());
      }
    }
    int[] ordered = free.toArray();
    Arrays.sort(ordered);
    return ordered;
  }

  private static IntList listAt(Map<Integer, IntList> lists, int key) {
    if (!lists.containsKey(key)) {
      lists.put(key, new IntList());
    }
    return lists.get(key);
  }
}
