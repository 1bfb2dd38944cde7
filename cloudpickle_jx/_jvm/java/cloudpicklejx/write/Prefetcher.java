package cloudpicklejx.write;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.io.IdentityIndex;
import java.util.ArrayList;
import java.util.List;

/**
 * Pulls into the processor's cache the index cells that a long array's next elements will need.
 *
 * <p>A large index is in main memory, and waiting for it is most of a large dump's time. Many loads at
 * once take little longer than one. docs/performance.md has the gain.
 */
final class Prefetcher {
  /** How many elements one call looks ahead. A power of two. */
  static final int BATCH = 32;
  /** A smaller index stays in the cache by itself. */
  static final int FROM_ELEMENTS = 1 << 13;

  /** At most three, and none of the JDK's, which are mostly parts that are not written as objects. */
  private static final ClassValue<InstanceField[]> FIRST_REFERENCES =
      new ClassValue<>() {
        @Override
        protected InstanceField[] computeValue(Class<?> type) {
          List<InstanceField> found = new ArrayList<>();
          for (InstanceField field : InstanceField.allOf(type)) {
            if (field.width == 0 && !Jdk.owns(field.declarer()) && found.size() < 3) {
              found.add(field);
            }
          }
          return found.toArray(new InstanceField[0]);
        }
      };

  private final int[] hashes = new int[4 * BATCH];
  private Class<?> lastClass;
  private InstanceField[] references;

  void prefetch(IdentityIndex index, Object[] elements, int from, int end) {
    int count = 0;
    for (int i = from; i < Math.min(end, from + BATCH); i++) {
      Object element = elements[i];
      if (element != null) {
        hashes[count++] = System.identityHashCode(element);
        for (InstanceField field : referencesOf(element.getClass())) {
          hashes[count++] = System.identityHashCode(field.get(element));
        }
      }
    }
    index.touch(hashes, count);
  }

  private InstanceField[] referencesOf(Class<?> type) {
    if (type != lastClass) {
      lastClass = type;
      references = FIRST_REFERENCES.get(type);
    }
    return references;
  }
}
