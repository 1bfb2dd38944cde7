package contract;

import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

/** A set of agents that hash by identity, with some more that are to join it later. */
public final class Crowd {
  public enum Role { SCOUT, MINER, GUARD, SMITH, BAKER, JUDGE }

  public static class Agent {
    final int number;
    final Crowd home;
    Agent(int number, Crowd home) { this.number = number; this.home = home; }
    @Override public String toString() { return "" + number; }
  }

  public static final class Delegating extends Agent {
    Delegating(int number, Crowd home) { super(number, home); }
    @Override public int hashCode() { return super.hashCode(); }
  }

  public record Pair(Agent agent, int day) {}

  public final Set<Object> agents;
  final List<Agent> newcomers = new ArrayList<>();
  /** A WeakHashMap would let go of them. */
  final List<Agent> kept = new ArrayList<>();

  public Crowd(String kind, int size, boolean inCycle) {
    agents = empty(kind);
    for (int i = 0; i < 3 * size; i++) {
      Agent agent = i % 2 == 0 ? new Agent(i, inCycle ? this : null) : new Delegating(i, null);
      kept.add(agent);
      if (i < size) agents.add(agent); else newcomers.add(agent);
    }
  }

  private static Set<Object> empty(String kind) {
    return switch (kind) {
      case "HashSet" -> new HashSet<>();
      case "ConcurrentHashMap" -> ConcurrentHashMap.newKeySet();
      case "Hashtable" -> Collections.newSetFromMap(new Hashtable<>());
      case "IdentityHashMap" -> Collections.newSetFromMap(new IdentityHashMap<>());
      default -> Collections.newSetFromMap(new WeakHashMap<>());
    };
  }

  /** The order now, and once the table has grown. */
  public String turns() {
    String before = agents.toString();
    agents.addAll(newcomers);
    return before + agents;
  }

  public static Set<Role> roles() {
    return new HashSet<>(List.of(Role.values()));
  }

  public static long differentHashes(Crowd... crowds) {
    return Arrays.stream(crowds).map(crowd -> crowd.kept.get(0).hashCode()).distinct().count();
  }
}
