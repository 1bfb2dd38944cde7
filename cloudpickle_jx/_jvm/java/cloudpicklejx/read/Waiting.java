package cloudpicklejx.read;

import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.io.IntList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The nodes that lead to an external, and so cannot finish before Python has supplied it. */
final class Waiting {
  private final TreeMap<Integer, List<Node>> byLastExternal = new TreeMap<>();
  private boolean hasExternals;
  /** Every external below this has been supplied. */
  private int released;

  boolean hasExternals() {
    return hasExternals;
  }

  boolean isAnyWaiting() {
    return !byLastExternal.isEmpty();
  }

  boolean mustWait(Node node) {
    return node.lastExternal != 0 && node.lastExternal >= released;
  }

  /** Takes in a batch, whose node numbers start at {@code first}. */
  void add(List<Node> batch, int first, LoadedGraph graph) {
    TreeMap<Integer, List<Node>> seeds = new TreeMap<>();
    for (Node node : batch) {
      if (node.codec == ExternalCodec.INSTANCE) {
        hasExternals = true;
        listAt(seeds, node.number).add(node);
      }
    }
    if (!hasExternals) {
      return;
    }
    // Each node's holders, as linked lists threaded through two arrays.
    int[] firstHolder = new int[graph.size() - first];
    IntList holders = new IntList();
    IntList next = new IntList();
    for (Node node : batch) {
      for (int number : node.references) {
        Node target = graph.node(number);
        if (target != null && number >= first) {
          holders.add(node.number);
          next.add(firstHolder[number - first]);
          firstHolder[number - first] = holders.size();
        } else if (target != null && target.lastExternal != 0) {
          listAt(seeds, target.lastExternal).add(node);
        }
      }
    }
    // Highest first, so that the first mark a node gets is its last.
    for (Map.Entry<Integer, List<Node>> seed : seeds.descendingMap().entrySet()) {
      List<Node> work = seed.getValue();
      while (!work.isEmpty()) {
        Node node = work.remove(work.size() - 1);
        if (node.lastExternal == 0) {
          node.lastExternal = seed.getKey();
          if (mustWait(node)) {
            listAt(byLastExternal, seed.getKey()).add(node);
          }
          for (int link = firstHolder[node.number - first]; link != 0; link = next.get(link - 1)) {
            work.add(graph.node(holders.get(link - 1)));
          }
        }
      }
    }
  }

  /** The numbers of the nodes that may finish now that every external below {@code end} is there, in order. */
  int[] release(int end) {
    released = end;
    IntList free = new IntList();
    while (!byLastExternal.isEmpty() && byLastExternal.firstKey() < end) {
      for (Node node : byLastExternal.pollFirstEntry().getValue()) {
        free.add(node.number);
      }
    }
    int[] ordered = free.toArray();
    Arrays.sort(ordered);
    return ordered;
  }

  private static List<Node> listAt(Map<Integer, List<Node>> lists, int key) {
    if (!lists.containsKey(key)) {
      lists.put(key, new ArrayList<>());
    }
    return lists.get(key);
  }
}
