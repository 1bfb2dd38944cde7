package everyday;

import java.io.Serializable;
import java.util.*;
import java.util.concurrent.Callable;

/** Cases as in {@link Lambdas}: keys that keep a hash of something which hashes by identity. */
public final class CachedHashes {
  private CachedHashes() {}

  enum Suit { HEARTS, SPADES { @Override public String toString() { return "spades"; } } }

  static final class Card implements Serializable {
    private static final long serialVersionUID = 1;
    final long rank;
    final Suit suit;
    final int hash;
    Card(Suit suit) { this(1, suit); }
    Card(long rank, Suit suit) { this.rank = rank; this.suit = Objects.requireNonNull(suit, "suit"); hash = Objects.hash(suit, rank); }
    @Override public int hashCode() { return hash; }
    @Override public boolean equals(Object other) { return other instanceof Card && ((Card) other).suit == suit && ((Card) other).rank == rank; }
  }

  abstract static class Position {}

  static final class Hand extends Position {
    String note;
    final List<Card> cards;
    final Class<?> game;
    final int hash;
    Hand(List<Card> cards, Class<?> game) { this.cards = new ArrayList<>(cards); this.game = game; hash = compute(); }
    private int compute() { return 31 * cards.hashCode() + game.hashCode(); }
    @Override public int hashCode() { return hash; }
    @Override public boolean equals(Object other) { return other instanceof Hand && ((Hand) other).cards.equals(cards); }
  }

  static final class Town {
    final Map<Road, Integer> tolls = new HashMap<>();
  }

  static class Road {
    final Town from;
    private Town to;
    private int hash = 0;
    private boolean isHashed;
    Road(Town from, Town to) { this.from = from; this.to = to; }
    @Override public int hashCode() {
      if (!isHashed) { hash = 31 * from.hashCode() + to.hashCode(); isHashed = true; }
      return hash;
    }
    @Override public boolean equals(Object other) { return other instanceof Road && ((Road) other).from == from && ((Road) other).to == to; }
  }

  static final class Ticket {
    final Suit suit;
    final int number;
    Ticket(Suit suit, int[] issued) { this.suit = suit; number = Objects.hash(suit.ordinal(), ++issued[0]); }
    @Override public int hashCode() { return number; }
    @Override public boolean equals(Object other) { return other == this; }
  }

  static final class Doubled {
    final Town town;
    final int size;
    final int hash;
    Doubled(Town town, int size) { size *= 2; this.town = town; this.size = size; hash = Objects.hash(size); }
    @Override public int hashCode() { return hash; }
    @Override public boolean equals(Object other) { return other == this; }
  }

  static final class Moment {
    final List<?> scores;
    final int hash;
    Moment(List<?> scores) { this.scores = scores; hash = scores.hashCode(); }
    @Override public int hashCode() { return hash; }
    @Override public boolean equals(Object other) { return other instanceof Moment && ((Moment) other).hash == hash; }
  }

  static final class Marker {
    Suit suit = Suit.HEARTS;
    int hash;
    @Override public int hashCode() { return hash != 0 ? hash : (hash = 31 * suit.ordinal() + Objects.hashCode(1)); }
    @Override public boolean equals(Object other) { return other == this; }
  }

  public static Callable<Object> aHashOfAnEarlierStateStays() {
    Marker marker = new Marker();
    marker.hashCode();
    marker.suit = Suit.SPADES;
    return marker::hashCode;
  }

  public static Callable<Object> momentsOfOneListStayApart() {
    List<Suit> played = new ArrayList<>(List.of(Suit.HEARTS));
    Moment first = new Moment(played);
    played.add(Suit.SPADES);
    Moment second = new Moment(played);
    return () -> List.of(first.equals(second), second.equals(new Moment(played)));
  }

  public static Callable<Object> ofAnEnumInTheConstructor() {
    Map<Card, Integer> values = new HashMap<>(Map.of(new Card(3, Suit.HEARTS), 7, new Card(Suit.SPADES), 11));
    return () -> Arrays.asList(values.get(new Card(3, Suit.HEARTS)), values.merge(new Card(Suit.SPADES), 1, Integer::sum));
  }

  public static Callable<Object> ofAClassAndOfOtherSuchKeys() {
    Set<Hand> seen = Set.of(new Hand(List.of(new Card(Suit.HEARTS)), Town.class), new Hand(List.of(), Road.class));
    Set<Hand> again = new HashSet<>(seen);
    return () -> List.of(
        seen.contains(new Hand(List.of(), Road.class)), again.add(new Hand(List.of(new Card(Suit.HEARTS)), Town.class)));
  }

  public static Callable<Object> onDemandInACycle() {
    Town north = new Town();
    Town south = new Town();
    Road road = new Road(north, south);
    north.tolls.put(road, 2);
    south.tolls.put(new Road(south, north) {}, 3);
    return () -> Arrays.asList(road.from.tolls.get(new Road(north, south)), north.tolls.get(road), south.tolls.get(new Road(south, north)));
  }

  public static Callable<Object> outsideAnyTable() {
    Road road = new Road(new Town(), new Town());
    road.hashCode();
    return () -> road.hashCode() == new Road(road.from, road.to).hashCode();
  }

  public static Callable<Object> numbersThatAreNoSuchHashStay() {
    int[] issued = {0};
    List<Integer> scores = new ArrayList<>();
    List<Object> keys = List.of(new Ticket(Suit.HEARTS, issued), new Doubled(new Town(), 4), new Moment(scores));
    scores.add(1);
    return () -> List.of(keys.hashCode(), issued[0]);
  }
}
