package cloudpicklejx.copy;

import java.util.Arrays;

/** The objects that one walk has met, each with its twin and its plan, by position. Positions start at 1. */
final class Twins {
  private static final int MOST = 1 << 29;
  /** The copies of one object have hashes with few bits in common. Multiplying spreads them over the table. */
  private static final int GOLDEN_RATIO = 0x9e3779b9;

  Object[] originals;
  Object[] twins;
  Plan[] plans;
  /** One more than the last position. */
  int end = 1;

  /** An open-addressed index of positions. Above the position, each cell has as much of the hash as fits. */
  private int[] cells;
  private int shift;
  /** Where the last search that failed ended. */
  private int vacancy;

  Twins(int expected) {
    int capacity = Math.max(expected, 8);
    originals = new Object[capacity];
    twins = new Object[capacity];
    plans = new Plan[capacity];
    index();
  }

  /** The object's position, or 0. */
  int find(Object original) {
    return original == null ? 0 : find(original, System.identityHashCode(original));
  }

  int find(Object original, int hash) {
    int[] all = cells;
    int mask = all.length - 1;
    int i = hash * GOLDEN_RATIO >>> shift;
    for (int cell; (cell = all[i]) != 0; i = i + 1 & mask) {
      if (((cell ^ hash) & ~mask) == 0 && originals[cell & mask] == original) {
        return cell & mask;
      }
    }
    vacancy = i;
    return 0;
  }

  /** For the object that the last search has failed to find. Returns its position. */
  int addMissed(Object original, int hash, Object twin, Plan plan) {
    int position = end++;
    cells[vacancy] = hash & -cells.length | position;
    originals[position] = original;
    twins[position] = twin;
    plans[position] = plan;
    if (end == originals.length) {
      grow();
    }
    return position;
  }

  Object twinOrItself(Object original) {
    int position = find(original);
    return position == 0 ? original : twins[position];
  }

  /** For a walk that has failed. */
  void release() {
    originals = twins = plans = null;
    cells = null;
  }

  private void grow() {
    if (end >= MOST) {
      throw new OutOfMemoryError("one copy holds at most 2^29 Java objects");
    }
    int capacity = Math.min(MOST, end < 1 << 16 ? 4 * end : end + end / 2);
    originals = Arrays.copyOf(originals, capacity);
    twins = Arrays.copyOf(twins, capacity);
    plans = Arrays.copyOf(plans, capacity);
    index();
  }

  private void index() {
    cells = new int[Integer.highestOneBit(originals.length - 1) << 2];
    shift = Integer.numberOfLeadingZeros(cells.length) + 1;
    for (int position = 1; position < end; position++) {
      int hash = System.identityHashCode(originals[position]);
      find(null, hash);
      cells[vacancy] = hash & -cells.length | position;
    }
  }
}
