package cloudpicklejx.read;

import cloudpicklejx.codec.Codec;
import cloudpicklejx.io.IntList;
import cloudpicklejx.objects.SuperclassLoading;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the objects whose plain superclass holds another object, such as a listener, that has a hook to put it there.
 *
 * <p>The JDK's streams lose that superclass's state, so the listener's readObject registers it again. On top of the
 * stored state it would be there twice.
 */
final class HeldHooks {
  private final LoadedGraph graph;
  private final List<Class<?>> hooked;
  /** By a holder's codec, and then by a class with hooks: the references of a record that those hooks use. */
  private final Map<Codec, Map<Class<?>, List<Integer>>> uses = new IdentityHashMap<>();

  /** @param hooked the application's classes that run code as they load */
  HeldHooks(LoadedGraph graph, List<Class<?>> hooked) {
    this.graph = graph;
    this.hooked = hooked;
  }

  /** Gives the node a codec that starts from its superclass's constructor, if it is such an object. */
  void adapt(Node holder) {
    SuperclassLoading loading = SuperclassLoading.of(holder.codec);
    if (loading == null) {
      return;
    }
    uses.computeIfAbsent(holder.codec, codec -> usesOf(loading)).forEach((user, positions) -> {
      for (int position : positions) {
        if (holds(holder, holder.references[Math.floorMod(position, holder.references.length)], user)) {
          holder.codec = loading.forAllHooks();
        }
      }
    });
  }

  private Map<Class<?>, List<Integer>> usesOf(SuperclassLoading loading) {
    Map<Class<?>, List<Integer>> byUser = new HashMap<>();
    hooked.forEach(user -> byUser.put(user, loading.referencesUsedBy(user)));
    return byUser;
  }

  /** Whether a node leads to an object of that class, through nothing that the JDK's streams would store with fields. */
  private boolean holds(Node holder, int start, Class<?> user) {
    Set<Integer> seen = new HashSet<>(List.of(holder.number));
    IntList work = new IntList();
    work.add(start);
    while (work.size() > 0) {
      Node node = graph.node(work.pop());
      if (node == null || !seen.add(node.number)) {
        continue;
      }
      if (node.codec.type == user) {
        return true;
      }
      if (!node.codec.has(Codec.Trait.LANDS_LAST)) {
        Arrays.stream(node.references).forEach(work::add);
      }
    }
    return false;
  }
}
