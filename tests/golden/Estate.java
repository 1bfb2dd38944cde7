import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.*;
import java.util.concurrent.atomic.*;

/** Refers to each kind of constant, singleton and static state. Golden streams hold one, so it must never change. */
public class Estate {
  public enum Season {
    SPRING,
    AUTUMN;

    int harvests;
    final List<String> crops = new ArrayList<>();
  }

  /** Each way in which a static field leads to a value. */
  public static final class Tree {
    static final Tree OAK = new Tree("oak");
    static final Tree[] ROW = {new Tree("elm"), new Tree("elm")};
    static final Map<Integer, List<Tree>> BY_AGE = Map.of(9, List.of(new Tree("fir")));
    static final Map<String, Tree> BY_OWNER = new HashMap<>(Map.of("miller", new Tree("ash")));
    static final Set<Tree> FELLED = Set.of(new Tree("yew"));
    static final Map<String, Tree> PLANTED = new HashMap<>();
    static Tree favourite = new Tree("lime");

    final String name;

    private Tree(String name) { this.name = name; }

    static Tree planted(String name) { return PLANTED.computeIfAbsent(name, Tree::new); }
  }

  public static final class Ledger implements Serializable {
    private static final long serialVersionUID = 1L;
    static final Ledger INSTANCE = new Ledger();

    final Tree landmark = new Tree("willow");
    List<Integer> entries = new ArrayList<>();
    transient int total;

    private Ledger() {}

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      entries.forEach(entry -> total += entry);
    }
  }

  public static final class Tenants extends TreeMap<String, Integer> {
    private static final long serialVersionUID = 1L;
    static final Tenants INSTANCE = new Tenants();

    private Tenants() {}
  }

  public static final class Steward {
    private static Steward only;
    final Thread errand = new Thread();

    static Steward get() { return only == null ? only = new Steward() : only; }
  }

  public static final class Weather {
    static final Weather TODAY = new Weather();
    double rain;
  }

  public static final class Rules {
    static final int[] TABLE = {1, 2, 3};
    static final AtomicLong VISITS = new AtomicLong();
    static final LongAdder SHEEP = new LongAdder();
    static final Random DICE = new Random(1);
    static Season season = Season.SPRING;
    static BigDecimal rent = BigDecimal.ONE;
    static double tithe;
  }

  static final Object GATE = new Object();

  final Object[] held = known();
  final Random dice = Rules.DICE;
  final String motto = "hold fast";

  private static Object[] known() {
    return new Object[] {
      GATE, Tree.OAK, Tree.ROW[1], Tree.BY_AGE.get(9).get(0), Tree.BY_OWNER.get("miller"),
      Tree.FELLED.iterator().next(), Tree.planted("plum"), Tree.favourite, Ledger.INSTANCE, Ledger.INSTANCE.landmark,
      Tenants.INSTANCE, Steward.get(), Season.AUTUMN
    };
  }

  public static Estate make() {
    Season.AUTUMN.harvests = 4;
    Season.AUTUMN.crops.add("rye");
    Ledger.INSTANCE.entries.addAll(List.of(5, 6));
    Ledger.INSTANCE.total = 11;
    Tenants.INSTANCE.put("smith", 2);
    Weather.TODAY.rain = 0.5;
    Rules.VISITS.set(7);
    Rules.SHEEP.add(30);
    Rules.DICE.nextInt();
    Rules.season = Season.AUTUMN;
    Rules.rent = new BigDecimal("2.50");
    Rules.tithe = 0.1;
    return new Estate();
  }

  /** For each object that it holds, whether that is the one which the static fields lead to. */
  public String identities() {
    Object[] known = known();
    StringBuilder found = new StringBuilder();
    for (int i = 0; i < known.length; i++) found.append(held[i] == known[i] ? '=' : '-');
    return found + " " + (dice == Rules.DICE) + " " + (motto == "hold fast");
  }

  public String state() {
    return List.of(
            Season.AUTUMN.harvests, Season.AUTUMN.crops, Ledger.INSTANCE.entries, Ledger.INSTANCE.total,
            Tenants.INSTANCE, Weather.TODAY.rain, Rules.VISITS, Rules.SHEEP, Rules.DICE.nextInt(), Rules.season,
            Rules.rent, Rules.tithe)
        .toString();
  }
}
