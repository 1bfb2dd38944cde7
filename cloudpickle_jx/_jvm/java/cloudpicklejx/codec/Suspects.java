package cloudpicklejx.codec;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Containers that wait to be checked once everything their keys depend on is finished. */
public final class Suspects {
  /** A key may hash on another suspect, so repairs ripple; they do so for very few rounds. */
  private static final int ROUNDS = 64;

  private Map<Integer, Suspect> byNode = new HashMap<>();
  private final List<Suspect> inOrder = new ArrayList<>();

  /** Builds a container whose keys are known to be finished. */
  public static void require(Suspect suspect) {
    suspect.attempt();
    if (!suspect.holdsAll || suspect.failure != null) {
      suspect.conclude();
    }
  }

  public void add(int node, Suspect suspect) {
    byNode.put(node, suspect);
    inOrder.add(suspect);
  }

  /** Python asks this, and calls {@link #repairFrom}, during a deep copy. */
  public int size() {
    return inOrder.size();
  }

  public boolean isEmpty() {
    return byNode.isEmpty();
  }

  public Suspect get(int node) {
    return byNode.get(node);
  }

  /** Repairs what it can. The rest is an error, unless {@code later} can try again. */
  public void settle(Suspects later) {
    if (inOrder.isEmpty()) {
      return;
    }
    List<Suspect> unsound = repairFrom(0);
    if (later != null) {
      later.byNode.putAll(byNode);
      later.inOrder.addAll(inOrder);
    } else {
      for (Suspect suspect : unsound) {
        suspect.conclude();
      }
    }
    // Clearing would take as long as the largest cycle did, each time.
    byNode = new HashMap<>();
    inOrder.clear();
  }

  /** Repairs the suspects from this position on, and returns those that are still unsound. */
  public List<Suspect> repairFrom(int first) {
    List<Suspect> unsound = new ArrayList<>();
    boolean progress = true;
    for (int round = 0; progress && round < ROUNDS; round++) {
      unsound.clear();
      progress = false;
      for (Suspect suspect : inOrder.subList(Math.min(first, size()), size())) {
        if (!suspect.repair()) {
          unsound.add(suspect);
          progress |= suspect.holdsAll && suspect.failure == null;
        }
      }
    }
    return unsound;
  }
}
