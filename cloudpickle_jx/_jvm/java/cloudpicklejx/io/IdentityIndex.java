package cloudpicklejx.io;

import cloudpicklejx.Refusal;
import java.util.BitSet;

/**
 * Finds an object's position in a list, by identity.
 *
 * <p>A large dump spends most of its time waiting for this index's memory, so a cell is one int: the
 * position in its low bits, and as much of the hash as fits above them.
 */
public final class IdentityIndex {
  private final ObjectList objects;
  private final BitSet indexed = new BitSet();
  private int[] cells = new int[64];

  /** Position 0 of the list is never indexed. */
  public IdentityIndex(ObjectList objects) {
    this.objects = objects;
  }

  /** The object's position, or 0. */
  public int get(Object key) {
    int hash = System.identityHashCode(key);
    int[] all = cells;
    int mask = all.length - 1;
    for (int i = hash & mask; all[i] != 0; i = i + 1 & mask) {
      int cell = all[i];
      if (((cell ^ hash) & ~mask) == 0 && objects.get(cell & mask) == key) {
        return cell & mask;
      }
    }
    return 0;
  }

  /** Makes room for the list to reach this size. */
  public void reserve(long size) {
    if (size > cells.length / 2) {
      grow(size);
    }
  }

  private void grow(long size) {
    if (size > 1 << 29) {
      throw new Refusal("one dump holds at most 2^29 Java objects");
    }
    cells = new int[Integer.highestOneBit((int) size - 1) << 2];
    for (int position = indexed.nextSetBit(0); position >= 0; position = indexed.nextSetBit(position + 1)) {
      place(objects.get(position), position);
    }
  }

  public void add(Object key, int position) {
    reserve(position + 1L);
    indexed.set(position);
    place(key, position);
  }

  private void place(Object key, int position) {
    int hash = System.identityHashCode(key);
    int[] all = cells;
    int mask = all.length - 1;
    int i = hash & mask;
    while (all[i] != 0) {
      i = i + 1 & mask;
    }
    all[i] = hash & ~mask | position;
  }
}
