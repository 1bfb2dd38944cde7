package cloudpicklejx;

import java.util.Arrays;

/** A growable list of ints; a graph has too many edges to box them. */
final class IntList {
  private int[] items = new int[16];
  private int size;

  int size() {
    return size;
  }

  int get(int index) {
    return items[index];
  }

  void add(int value) {
    if (size == items.length) {
      items = Arrays.copyOf(items, grown(size));
    }
    items[size++] = value;
  }

  /** Grows the list with zeros where the index is past its end. */
  void set(int index, int value) {
    if (index >= items.length) {
      items = Arrays.copyOf(items, grown(index));
    }
    items[index] = value;
    size = Math.max(size, index + 1);
  }

  int pop() {
    return items[--size];
  }

  void clear() {
    size = 0;
  }

  int[] toArray() {
    return Arrays.copyOf(items, size);
  }

  static int grown(int size) {
    return (int) Math.min(Integer.MAX_VALUE - 8, 2L * size);
  }
}
