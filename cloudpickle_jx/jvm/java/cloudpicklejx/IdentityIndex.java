package cloudpicklejx;

/** Maps objects, by identity, to positive ints. The hottest structure of a dump. */
final class IdentityIndex {
  // A cell is (identity hash << 32 | position + 1). Holding no references, the table costs the
  // garbage collector nothing and is regrown without touching the objects.
  private long[] cells = new long[64];
  private Object[] keys = new Object[32];
  private int[] values = new int[32];
  private int size;

  /** The value for this object, or 0. */
  int get(Object key) {
    int hash = System.identityHashCode(key);
    int mask = cells.length - 1;
    for (int i = spread(hash) & mask; cells[i] != 0; i = (i + 1) & mask) {
      long cell = cells[i];
      if ((int) (cell >>> 32) == hash && keys[(int) cell - 1] == key) {
        return values[(int) cell - 1];
      }
    }
    return 0;
  }

  /** The key must be new. */
  void add(Object key, int value) {
    if (size == keys.length) {
      grow();
    }
    keys[size] = key;
    values[size++] = value;
    place((long) System.identityHashCode(key) << 32 | size);
  }

  int size() {
    return size;
  }

  Object keyAt(int position) {
    return keys[position];
  }

  int valueAt(int position) {
    return values[position];
  }

  private void grow() {
    keys = java.util.Arrays.copyOf(keys, size * 2);
    values = java.util.Arrays.copyOf(values, size * 2);
    long[] old = cells;
    cells = new long[old.length * 2];
    for (long cell : old) {
      if (cell != 0) {
        place(cell);
      }
    }
  }

  private void place(long cell) {
    int mask = cells.length - 1;
    int i = spread((int) (cell >>> 32)) & mask;
    while (cells[i] != 0) {
      i = (i + 1) & mask;
    }
    cells[i] = cell;
  }

  private static int spread(int hash) {
    return hash ^ hash >>> 16;
  }
}
