package cloudpicklejx.iterators;

import java.util.ConcurrentModificationException;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.NoSuchElementException;

/**
 * The copy of an iterator over a hash table. The loaded table may order its keys differently, so this
 * goes through the keys that the original had left, and looks each one up.
 */
final class ResumedIterator implements Iterator<Object>, Enumeration<Object> {
  static final int KEYS = 0;
  static final int VALUES = 1;

  /** Null for an immutable collection, whose elements are then in {@link #keys}. */
  Object map;
  /** One of the two above, or 2 for entries. */
  int yields;
  /** The one that was returned last, and then those that are to come. */
  Object[] keys;
  int next = 1;
  boolean canRemove;
  /** False for an Enumeration and for a concurrent map, which go on when the map changes. */
  boolean failsFast;
  int expectedModCount;

  @Override
  public boolean hasNext() {
    while (!failsFast && map != null && next < keys.length && !(Boolean) HashTables.call(map, "containsKey", keys[next])) {
      keys[next] = keys[next - 1];
      next++;
    }
    return next < keys.length;
  }

  @Override
  public Object next() {
    checkUnchanged();
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    Object key = keys[next++];
    canRemove = true;
    if (yields == KEYS) {
      return key;
    }
    HeldEntry entry = new HeldEntry();
    entry.table = map;
    entry.key = key;
    Object value = entry.getValue();
    return yields == VALUES ? value : entry;
  }

  @Override
  public void remove() {
    if (map == null) {
      throw new UnsupportedOperationException("remove");
    }
    if (!canRemove) {
      throw new IllegalStateException();
    }
    checkUnchanged();
    HashTables.call(map, "remove", keys[next - 1]);
    canRemove = false;
    expectedModCount = failsFast ? HashTables.modCount(map) : 0;
  }

  @Override
  public boolean hasMoreElements() {
    return hasNext();
  }

  @Override
  public Object nextElement() {
    return next();
  }

  boolean isOutdated() {
    return failsFast && expectedModCount != HashTables.modCount(map);
  }

  private void checkUnchanged() {
    if (isOutdated()) {
      throw new ConcurrentModificationException();
    }
  }
}
