package copies;

import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Agents that hash by identity, in every kind of table. */
public class Crowds {
  public static class Agent {
    public int number;

    public Agent(int number) { this.number = number; }
    @Override public String toString() { return "" + number; }
  }

  /** It works out its hash once. */
  public static final class Match {
    final Agent left;
    final Agent right;
    final int hash;

    public Match(Agent left, Agent right) {
      this.left = left;
      this.right = right;
      hash = 31 * left.hashCode() + right.hashCode();
    }

    @Override public int hashCode() { return hash; }
    @Override public boolean equals(Object other) { return ((Match) other).left == left && ((Match) other).right == right; }
    @Override public String toString() { return left + "-" + right; }
  }

  public record Heard(Runnable ear) {}

  /** A hash table that is no Map or Set, and has no hooks. */
  public static class Homemade {
    final Object[] slots = new Object[101];

    private int slotOf(Object agent) {
      int slot = Math.floorMod(agent.hashCode(), slots.length);
      while (slots[slot] != null && slots[slot] != agent) slot = (slot + 1) % slots.length;
      return slot;
    }

    public void add(Object agent) { slots[slotOf(agent)] = agent; }
    public boolean contains(Object agent) { return slots[slotOf(agent)] == agent; }
  }

  public static List<Agent> agents(int count) {
    List<Agent> agents = new ArrayList<>();
    for (int i = 0; i < count; i++) agents.add(new Agent(i));
    return agents;
  }

  public static Set<Object> newSet(String kind) {
    switch (kind) {
      case "HashSet": return new HashSet<>();
      case "ConcurrentHashMap": return ConcurrentHashMap.newKeySet();
      case "IdentityHashMap": return Collections.newSetFromMap(new IdentityHashMap<>());
      case "WeakHashMap": return Collections.newSetFromMap(new WeakHashMap<>());
      default: return Collections.newSetFromMap(new Hashtable<>());
    }
  }

  /** Holds half of the agents at first. Using it adds more keys, so its table grows. */
  public static Supplier<String> growing(String kind, int count) {
    List<Agent> agents = agents(count);
    Set<Object> set = newSet(kind);
    set.addAll(agents.subList(0, count / 2));
    boolean isHashMap = kind.equals("HashSet") || kind.equals("ConcurrentHashMap");
    List<String> names = new ArrayList<>();
    agents.forEach(agent -> names.add("s" + agent));
    return () -> {
      String before = set.toString();
      boolean findsAll = set.containsAll(agents.subList(0, count / 2));
      // Only a HashMap has a place kept for an agent that is not in it yet.
      for (int i = 0; i < count; i++) set.add((isHashMap ? agents : names).get(i));
      return findsAll + before + set;
    };
  }

  /** The same agents are keys of several tables, and parts of other keys. */
  public static Supplier<String> everywhere() {
    List<Agent> agents = agents(40);
    Set<Object> plain = new HashSet<>(agents);
    Set<Object> frozen = Set.copyOf(agents.subList(0, 10));
    Set<Object> pairs = new HashSet<>();
    Set<Object> matches = new HashSet<>();
    Homemade homemade = new Homemade();
    for (int i = 10; i < 20; i++) {
      pairs.add(Arrays.asList(agents.get(i), agents.get(i + 1)));
      matches.add(new Match(agents.get(i + 10), agents.get(0)));
      homemade.add(agents.get(i + 20));
    }
    return () -> {
      boolean findsAll = plain.containsAll(agents) && frozen.containsAll(agents.subList(0, 10));
      for (int i = 10; i < 20; i++) {
        findsAll &= pairs.contains(Arrays.asList(agents.get(i), agents.get(i + 1)))
            && matches.contains(new Match(agents.get(i + 10), agents.get(0))) && homemade.contains(agents.get(i + 20));
      }
      return findsAll + " " + plain + frozen + pairs + matches;
    };
  }
}
