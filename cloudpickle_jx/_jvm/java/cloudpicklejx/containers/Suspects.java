package cloudpicklejx.containers;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/** Containers that wait to be checked once everything their keys depend on is finished. */
public final class Suspects {
  /** A key may hash on another suspect, so repairs ripple; they do so for very few rounds. */
  private static final int ROUNDS = 64;

  private final Map<Integer, Suspect> byNode = new LinkedHashMap<>();

  /** Builds a container whose keys are known to be finished. */
  public static void require(Suspect suspect) {
    suspect.repair();
    if (!suspect.built || suspect.failure != null) {
      throw suspect.giveUp();
    }
  }

  public void add(int node, Suspect suspect) {
    byNode.put(node, suspect);
  }

  public Suspect get(int node) {
    return byNode.isEmpty() ? null : byNode.get(node);
  }

  /** Repairs what it can. The rest is an error, unless {@code later} can try again. */
  public void settle(Suspects later) {
    if (byNode.isEmpty()) {
      return;
    }
    Suspect unsound = repairAll(byNode.values());
    if (later != null) {
      later.byNode.putAll(byNode);
    } else if (unsound != null) {
      throw unsound.giveUp();
    }
    byNode.clear();
  }

  private static Suspect repairAll(Collection<Suspect> suspects) {
    Suspect unsound = null;
    for (int round = 0; round < ROUNDS; round++) {
      unsound = null;
      boolean progress = false;
      for (Suspect suspect : suspects) {
        if (!suspect.repair()) {
          unsound = suspect;
          progress |= suspect.built && suspect.failure == null;
        }
      }
      if (!progress) {
        break;
      }
    }
    return unsound;
  }
}
