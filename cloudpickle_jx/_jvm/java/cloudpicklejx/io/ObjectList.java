package cloudpicklejx.io;

import java.util.AbstractList;
import java.util.Arrays;

/**
 * A list of objects in small pages. One large array would be made in the old generation, where
 * each store costs the collector work and keeps young garbage alive.
 */
public final class ObjectList extends AbstractList<Object> {
  private static final int SHIFT = 12;
  private static final int PAGE = 1 << SHIFT;

  private Object[][] pages = {new Object[64]};
  /** The last page. */
  private Object[] tail = pages[0];
  private int capacity = 64;
  private int size;

  @Override
  public int size() {
    return size;
  }

  @Override
  public Object get(int index) {
    return pages[index >>> SHIFT][index & PAGE - 1];
  }

  @Override
  public boolean add(Object value) {
    if (size == capacity) {
      grow();
    }
    tail[size++ & PAGE - 1] = value;
    return true;
  }

  /** Grows the list where the index is past its end. */
  @Override
  public Object set(int index, Object value) {
    while (index >= capacity) {
      grow();
    }
    size = Math.max(size, index + 1);
    Object before = get(index);
    pages[index >>> SHIFT][index & PAGE - 1] = value;
    return before;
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
    tail = pages[page] = new Object[PAGE];
    capacity = Math.addExact(capacity, PAGE);
  }
}
