package cloudpicklejx.write;

import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** The objects that earlier dumps of one Pickler wrote: the Java half of its memo. */
public final class History {
  private final Map<Object, int[]> places = new IdentityHashMap<>();
  /** By a map's own entry: the written entries that stand for it, if they were written before the map. */
  final Map<Object, List<Object>> untiedEntries = new IdentityHashMap<>();
  private int dumps;

  public void add(GraphWriter writer) {
    Nodes finished = writer.nodes;
    for (int node = 1; node < finished.size(); node++) {
      if (finished.index.get(finished.object(node)) == node) {
        remember(finished, finished.object(node), node);
      }
    }
    finished.replaced.forEach((original, node) -> remember(finished, original, node));
    if (writer.heldEntries != null) {
      writer.heldEntries.leaveUntiedTo(untiedEntries);
    }
    dumps++;
  }

  private void remember(Nodes finished, Object object, int node) {
    if (node != 0 && !finished.codec(node).isValue()) {
      places.putIfAbsent(object, new int[] {dumps, node});
    }
  }

  Collection<Object> objects() {
    return places.keySet();
  }

  /** The dump and the node within it, or null. */
  int[] find(Object object) {
    return places.get(object);
  }
}
