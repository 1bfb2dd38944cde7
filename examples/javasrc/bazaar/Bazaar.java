package bazaar;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;

/** A market stall. Like many simulators, it keeps its generator and the state of its world in static fields. */
public final class Bazaar {
  private static final Random DICE = new Random();
  /** What buyers would pay, by day of the week. It drifts as the days pass. */
  private static final double[] WILLING = {5, 6, 7, 8, 9, 10, 11};
  private static final Deque<Double> RECENT_PRICES = new ArrayDeque<>();
  private static boolean isHoliday;

  private int day;

  public Bazaar(long seed) {
    DICE.setSeed(seed);
  }

  /** Sells for a day, and returns the takings. */
  public double sell(double price) {
    int weekday = day++ % WILLING.length;
    WILLING[weekday] += 0.01 * DICE.nextGaussian();
    isHoliday ^= DICE.nextInt(10) == 0;
    RECENT_PRICES.addLast(price);
    double usual = RECENT_PRICES.size() > 20 ? RECENT_PRICES.removeFirst() : price;
    double buyers = WILLING[weekday] + (isHoliday ? 2 : 0) - price + 0.1 * (usual - price);
    return price * Math.max(0, buyers);
  }
}
