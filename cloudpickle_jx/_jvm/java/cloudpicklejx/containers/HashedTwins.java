package cloudpicklejx.containers;

import java.util.ArrayList;
import java.util.List;

/**
 * In a direct copy: the hash tables whose keys are copied too, and so can be built only once those are complete.
 *
 * <p>A key may hash on another of these tables, and may remember a hash that it worked out too early. So each must
 * hash as its original does, or by identity. Any other is left to a reader, which finishes children first.
 */
public final class HashedTwins {
  private final List<Twin> waiting = new ArrayList<>();

  private static final class Twin {
    final Suspect container;
    final Object[] originals;
    final Object[] items;
    /** How many items make an entry. */
    final int stride;

    Twin(Suspect container, Object[] originals, Object[] items, int stride) {
      this.container = container;
      this.originals = originals;
      this.items = items;
      this.stride = stride;
    }

    boolean hashesAsItsOriginal() {
      for (int i = 0; i < items.length; i += stride) {
        if (items[i] != originals[i]) {
          int hash = items[i].hashCode();
          if (hash != originals[i].hashCode() && hash != System.identityHashCode(items[i])) {
            return false;
          }
        }
      }
      return true;
    }
  }

  void add(Suspect container, Object[] originals, Object[] items, int stride) {
    waiting.add(new Twin(container, originals, items, stride));
  }

  /** Builds those that wait, and returns whether all came out right. */
  public boolean build() {
    try {
      // Backwards, since a table inside a key is usually met after the table that holds the key.
      for (int i = waiting.size() - 1; i >= 0; i--) {
        if (!waiting.get(i).hashesAsItsOriginal() || !waiting.get(i).container.rebuild()) {
          return false;
        }
      }
      for (Twin twin : waiting) {
        if (!twin.container.isSound()) {
          return false;
        }
      }
      return true;
    } catch (RuntimeException | StackOverflowError | AssertionError e) {
      return false;
    } finally {
      waiting.clear();
    }
  }
}
