package cloudpicklejx.io;

import cloudpicklejx.Refusal;
import java.util.BitSet;

/**
 * Finds an object's position in a list, by identity.
 *
 * <p>A large dump spends most of its time waiting for this table's memory, so a cell is one int: the
 * position in its low bits, and as much of the hash as fits above them.
 */
public final class IdentityIndex {
  private final ObjectList objects;
  private final BitSet indexed = new BitSet();
  private int[] cells = new int[64];
  /** Keeps the loads of {@link #warm} from being optimized away. */
  public int warmth;

  /** Position 0 of the list is never indexed. */
  public IdentityIndex(ObjectList objects) {
    this.objects = objects;
  }

  /** The object's position, or 0. */
  public int get(Object key) {
    int hash = hash(key);
    int mask = cells.length - 1;
    for (int i = hash & mask; cells[i] != 0; i = i + 1 & mask) {
      int cell = cells[i];
      if (((cell ^ hash) & ~mask) == 0 && objects.get(cell & mask) == key) {
        return cell & mask;
      }
    }
    return 0;
  }

  /** Loads the cells of several objects at once, which takes little longer than one. */
  public void warm(Object[] keys, int from, int to) {
    int sum = 0;
    for (int i = from; i < to; i++) {
      sum += cells[hash(keys[i]) & cells.length - 1];
    }
    warmth = sum;
  }

  /** Makes room for the list to reach this size. */
  public void reserve(long size) {
    if (size <= cells.length / 2) {
      return;
    }
    if (size > 1 << 29) {
      throw new Refusal("one dump holds at most 2^29 Java objects");
    }
    cells = new int[Integer.highestOneBit((int) size - 1) << 2];
    for (int position = indexed.nextSetBit(0); position >= 0; position = indexed.nextSetBit(position + 1)) {
      place(position);
    }
  }

  public void add(int position) {
    reserve(position + 1L);
    indexed.set(position);
    place(position);
  }

  private void place(int position) {
    int hash = hash(objects.get(position));
    int mask = cells.length - 1;
    int i = hash & mask;
    while (cells[i] != 0) {
      i = i + 1 & mask;
    }
    cells[i] = hash & ~mask | position;
  }

  private static int hash(Object key) {
    return System.identityHashCode(key);
  }
}
