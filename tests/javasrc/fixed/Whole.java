package fixed;

import java.io.Serializable;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;

/** Has every kind of static state, and shares some of it with its objects. */
public class Whole {
  public enum Team {
    RED;
    final List<String> members = new ArrayList<>();
    int score;
  }

  static final class Kind { int cost; }

  static final class Bank implements Serializable {
    private static final long serialVersionUID = 1;
    static final Bank INSTANCE = new Bank();
    long coins;
    private Bank() {}
    private Object readResolve() { return INSTANCE; }
  }

  public static final class Ledger {
    public static final Ledger BOOK = new Ledger();
    final List<Integer> lines = new ArrayList<>();
    private Ledger() {}
  }

  static final class Scout {
    private static Scout only;
    int trips;
    static Scout get() { return only == null ? only = new Scout() : only; }
  }

  public static final Random DICE = new Random();
  public static final double[] WEIGHTS = new double[20_000];
  static final List<Whole> ALL = new ArrayList<>();
  static final Map<Object, Integer> VISITS = new HashMap<>();
  static final Map<Team, Integer> WEAK = new WeakHashMap<>();
  static final ConcurrentMap<Integer, LongAdder> TALLIES = new ConcurrentHashMap<>();
  static final List<AtomicInteger> GAUGES = List.of(new AtomicInteger(), new AtomicInteger(), new AtomicInteger());
  static final ThreadLocal<SplittableRandom> LOCAL = ThreadLocal.withInitial(SplittableRandom::new);
  static final StringBuilder DIARY = new StringBuilder();
  static final Kind WORKER = new Kind();
  static final java.util.logging.Logger LOG = java.util.logging.Logger.getLogger("whole");
  static Random spare = new Random();
  static String text = "";
  static boolean flag;
  static char letter = 'a';

  final Random dice = DICE;
  final Random other = spare;
  final Ledger ledger = Ledger.BOOK;
  final Scout scout = Scout.get();
  final AtomicInteger gauge = GAUGES.get(1);
  final Map<String, Integer> bag = new HashMap<>();
  public Object guest;
  int steps;

  public Whole() {
    ALL.add(this);
    step();
  }

  /** Changes every part, and says what each holds. */
  public String step() {
    int roll = dice.nextInt(100) + DICE.nextInt(100) + other.nextInt(100) + spare.nextInt(100) + LOCAL.get().nextInt(100);
    ALL.forEach(each -> each.steps++);
    WEIGHTS[roll] += roll;
    ledger.lines.add(roll);
    Team.RED.members.add(text += letter++);
    TALLIES.computeIfAbsent(roll % 3, key -> new LongAdder()).add(roll);
    gauge.incrementAndGet();
    return List.of(
            roll, steps, ALL.size(), ALL.indexOf(this), Arrays.stream(WEIGHTS).sum(), Ledger.BOOK.lines, Team.RED.members,
            Team.RED.score += roll, Bank.INSTANCE.coins += roll, scout.trips++, Scout.get().trips, TALLIES, GAUGES,
            VISITS.merge(Ledger.BOOK, 1, Integer::sum), WEAK.merge(Team.RED, 1, Integer::sum), DIARY.append(roll),
            WORKER.cost += roll, flag = !flag, bag.merge("gold", 1, Integer::sum))
        .toString();
  }
}
