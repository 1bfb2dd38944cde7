package cloudpicklejx.io;

import java.util.Arrays;

/** A list of ints. A graph has too many to box them. */
public final class IntList {
  private int[] values = new int[64];
  private int size;

  public int size() {
    return size;
  }

  public int get(int index) {
    return values[index];
  }

  public void add(int value) {
    if (size == values.length) {
      values = Arrays.copyOf(values, grown(size));
    }
    values[size++] = value;
  }

  public void addAll(int[] source, int from, int count) {
    size = Math.addExact(size, count);
    if (size > values.length) {
      values = Arrays.copyOf(values, grown(size));
    }
    System.arraycopy(source, from, values, size - count, count);
  }

  /** Grows the list where the index is past its end. */
  public void set(int index, int value) {
    if (index >= values.length) {
      values = Arrays.copyOf(values, grown(index));
    }
    values[index] = value;
    size = Math.max(size, index + 1);
  }

  public int pop() {
    return values[--size];
  }

  public void clear() {
    size = 0;
  }

  public int[] toArray() {
    return Arrays.copyOf(values, size);
  }

  public int[] slice(int from, int count) {
    return Arrays.copyOfRange(values, from, from + count);
  }

  /** The next size for an array that has to grow. */
  public static int grown(int size) {
    return (int) Math.min(Integer.MAX_VALUE - 8, 2L * size);
  }
}
