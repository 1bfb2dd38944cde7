package cloudpicklejx.io;

import java.util.Arrays;

/** A list of ints in pages, so that growing copies nothing. A graph has too many to box them. */
public final class IntList {
  private static final int SHIFT = 12;
  private static final int PAGE = 1 << SHIFT;

  private int[][] pages = {new int[16]};
  /** The last page. */
  private int[] tail = pages[0];
  private int capacity = 16;
  private int size;

  public int size() {
    return size;
  }

  public int get(int index) {
    return pages[index >>> SHIFT][index & PAGE - 1];
  }

  public void add(int value) {
    if (size < capacity && capacity - size <= PAGE) {
      tail[size++ & PAGE - 1] = value;
    } else {
      set(size, value);
    }
  }

  /** Grows the list where the index is past its end. */
  public void set(int index, int value) {
    while (index >= capacity) {
      grow();
    }
    pages[index >>> SHIFT][index & PAGE - 1] = value;
    if (index >= size) {
      size = index + 1;
    }
  }

  public int pop() {
    return get(--size);
  }

  public void clear() {
    size = 0;
  }

  public int[] toArray() {
    int[] array = new int[size];
    for (int i = 0; i < size; i++) {
      array[i] = get(i);
    }
    return array;
  }

  private void grow() {
    if (capacity < PAGE) {
      capacity *= 2;
      tail = pages[0] = Arrays.copyOf(pages[0], capacity);
      return;
    }
    int page = capacity >>> SHIFT;
    if (page == pages.length) {
      pages = Arrays.copyOf(pages, page * 2);
    }
    tail = pages[page] = new int[PAGE];
    capacity = Math.addExact(capacity, PAGE);
  }

  /** The next size for an array that has to grow. */
  public static int grown(int size) {
    return (int) Math.min(Integer.MAX_VALUE - 8, 2L * size);
  }
}
