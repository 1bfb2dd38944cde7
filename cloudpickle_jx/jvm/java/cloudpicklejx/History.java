package cloudpicklejx;

import java.util.IdentityHashMap;
import java.util.Map;

/** The objects that earlier dumps of one Pickler wrote: the Java half of its memo. */
public final class History {
  private final Map<Object, int[]> places = new IdentityHashMap<>();
  private int dumps;

  public void add(GraphWriter finished) {
    for (int i = 0; i < finished.index.size(); i++) {
      int node = finished.index.valueAt(i);
      if (node > 0 && !finished.codec(node).isValue()) {
        places.putIfAbsent(finished.index.keyAt(i), new int[] {dumps, node});
      }
    }
    dumps++;
  }

  /** The dump and the node within it, or null. */
  int[] find(Object object) {
    return places.get(object);
  }
}
