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
  /** The positions that are in the list and not in the index. Null if only 0 is. */
  private BitSet skipped;
  private int[] cells = new int[256];
  /** One more than the last position that was added or skipped. */
  private int end = 1;
  /** Where the last search that failed ended, and the part of its hash that a cell holds. */
  private int vacancy;
  private int vacancyHash;

  /** Position 0 of the list is never indexed. */
  public IdentityIndex(ObjectList objects) {
    this.objects = objects;
  }

  /** The object's position, or 0. */
  public int get(Object key) {
    int hash = mix(System.identityHashCode(key));
    int[] all = cells;
    int mask = all.length - 1;
    int i = hash & mask;
    for (int cell; (cell = all[i]) != 0; i = i + 1 & mask) {
      if (((cell ^ hash) & ~mask) == 0 && objects.get(cell & mask) == key) {
        return cell & mask;
      }
    }
    vacancy = i;
    vacancyHash = hash & ~mask;
    return 0;
  }

  /** The copies of one key of a hash table are given hashes that agree in many bits, and would crowd a few cells. */
  private static int mix(int hash) {
    int product = hash * 0x9E3779B9;
    return product ^ product >>> 15;
  }

  /** Indexes the list's new last object, which the last call of {@link #get} has just failed to find. */
  public void addMissed() {
    cells[vacancy] = vacancyHash | end;
    reserve(++end);
  }

  /** Indexes the list's new last object. */
  public void add() {
    place(end);
    reserve(++end);
  }

  /** Leaves out the list's new last object. */
  public void skip() {
    if (skipped == null) {
      skipped = new BitSet();
    }
    skipped.set(end);
    reserve(++end);
  }

  /** Makes room for the list to reach this size. */
  public void reserve(long size) {
    if (size > cells.length >> 1) {
      grow(size);
    }
  }

  private void grow(long size) {
    if (size > 1 << 29) {
      throw new Refusal("one dump holds at most 2^29 Java objects");
    }
    // Growing is dear, and room costs little while the index fits into the processor's cache.
    cells = new int[Integer.highestOneBit((int) size - 1) << (size <= 1 << 14 ? 3 : 2)];
    for (int position = 1; position < end; position++) {
      if (skipped == null || !skipped.get(position)) {
        place(position);
      }
    }
  }

  private void place(int position) {
    int hash = mix(System.identityHashCode(objects.get(position)));
    int[] all = cells;
    int mask = all.length - 1;
    int i = hash & mask;
    while (all[i] != 0) {
      i = i + 1 & mask;
    }
    all[i] = hash & ~mask | position;
  }
}
