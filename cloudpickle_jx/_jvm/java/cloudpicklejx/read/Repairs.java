package cloudpicklejx.read;

import cloudpicklejx.codec.Suspect;
import cloudpicklejx.codec.Suspects;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The containers whose keys may yet change, by when they are checked again, and what waits for them. */
final class Repairs {
  /** How many sets and wrappers a hook's field may have around the container that needs repair. */
  private static final int WRAPPERS = 2;
  private static final int MOST_REFERENCES_OF_A_WRAPPER = 4;

  final Suspects atEndOfCycle = new Suspects();
  final Suspects atEndOfWalk = new Suspects();
  /** When every Python object is complete too. */
  final Suspects atEndOfLoad = new Suspects();
  final List<Runnable> afterwards = new ArrayList<>();
  /** For when the Python objects that some node leads to are complete. */
  final List<Runnable> afterPython = new ArrayList<>();
  /** By the node that has to be finished first. */
  final Map<Node, Runnable> afterValidations = new LinkedHashMap<>();
  private final LoadedGraph graph;

  Repairs(LoadedGraph graph) {
    this.graph = graph;
  }

  /**
   * Gives a container another try before a hook looks into it. One that is built is left until the cycle's last hook.
   */
  void beforeHook(int number, boolean isLastOfCycle) {
    if (!atEndOfCycle.isEmpty()) {
      repair(number, isLastOfCycle, WRAPPERS);
    }
  }

  private void repair(int number, boolean evenIfBuilt, int wrappers) {
    Node node = graph.node(number);
    Suspect suspect = atEndOfCycle.get(number);
    if (suspect != null && (evenIfBuilt || !suspect.isBuilt())) {
      suspect.repair();
    }
    boolean mayWrap = graph.object(number) instanceof Set || graph.object(number) instanceof Map;
    if (node != null && suspect == null && wrappers > 0 && mayWrap
        && node.references.length <= MOST_REFERENCES_OF_A_WRAPPER) {
      for (int wrapped : node.references) {
        repair(wrapped, evenIfBuilt, wrappers - 1);
      }
    }
  }

  void runAfterValidations() {
    if (!afterValidations.isEmpty()) {
      for (Node node : new ArrayList<>(afterValidations.keySet())) {
        if (node.state == Node.State.DONE) {
          afterValidations.remove(node).run();
        }
      }
    }
  }

  void runAfterwards() {
    for (int i = 0; i < afterwards.size(); i++) {
      afterwards.get(i).run();
    }
    afterwards.clear();
  }
}
