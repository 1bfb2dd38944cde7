package cloudpicklejx.staticcodecs;

import cloudpicklejx.Jdk;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.io.IntList;
import cloudpicklejx.staticcodecs.PreambleCodec.Kind;
import cloudpicklejx.statics.StaticField;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the objects with state that both a singleton and the rest of a dump hold.
 *
 * <p>If the loader's own singleton simply took the copy's place, the rest would keep the copy's parts, and no longer
 * share them with it.
 */
public final class SingletonParts {
  /** What has been written so far, by node. */
  public interface Graph {
    int size();

    Object object(int node);

    Codec codec(int node);

    int nodeOf(Object object);

    /** The nodes that a record refers to. */
    int[] targets(int node);
  }

  final Map<Object, StaticField> unsearched = new IdentityHashMap<>();
  private final List<StaticField> fields = new ArrayList<>();
  /** By node: 1 more than the position in {@link #fields} of the singleton that it is or lies within; or 0. */
  private final IntList owners = new IntList();
  private int firstNew = 1;

  void noteShared(Graph graph, int[] roots, StaticsWriter statics) {
    Map<StaticField, Kind> found = new LinkedHashMap<>();
    Map<Object, Object> fixed = new IdentityHashMap<>();
    owners.set(graph.size(), 0);
    unsearched.forEach((singleton, field) -> {
      statics.known.pairFixedParts(singleton, singleton, fixed);
      fields.add(field);
      IntList work = new IntList();
      for (work.add(graph.nodeOf(singleton)); work.size() > 0; ) {
        int node = work.pop();
        if (node < firstNew && isPart(graph, node, statics)) {
          found.put(field, Kind.SHARES_OTHER_PARTS);
        }
        owners.set(node, fields.size());
        for (int target : graph.targets(node)) {
          boolean isOwnCopy = node == graph.nodeOf(singleton);
          if (target != 0 && owners.get(target) != fields.size() && (isOwnCopy || !statics.known.includes(graph.object(target)))) {
            work.add(target);
          }
        }
      }
    });
    for (int node = 0; node < graph.size(); node = Math.max(node + 1, firstNew)) {
      for (int target : node == 0 ? roots : graph.targets(node)) {
        if (owners.get(target) != 0 && owners.get(target) != owners.get(node) && isPart(graph, target, statics)) {
          // What Python holds cannot be exchanged for another object.
          Kind kind = node != 0 && fixed.containsKey(graph.object(target)) ? Kind.SHARES_FIXED_PARTS : Kind.SHARES_OTHER_PARTS;
          found.merge(fields.get(owners.get(target) - 1), kind, (one, other) -> one == other ? one : Kind.SHARES_OTHER_PARTS);
        }
      }
    }
    unsearched.clear();
    firstNew = graph.size();
    found.forEach((field, kind) -> statics.note(kind, field, ""));
  }

  /** A record that resolves may be of a stand-in for a value, such as one of Guava's immutable lists. */
  private static boolean isPart(Graph graph, int node, StaticsWriter statics) {
    Object object = graph.object(node);
    return !graph.codec(node).isValue() && !graph.codec(node).resolves()
        && !(statics.known.isValue(object) && (Jdk.owns(object.getClass()) || object.equals(Images.twinOf(object))));
  }
}
