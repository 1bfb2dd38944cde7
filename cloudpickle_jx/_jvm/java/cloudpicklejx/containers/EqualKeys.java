package cloudpicklejx.containers;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Fields;
import cloudpicklejx.codec.Held;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * Builds a container whose keys have become equal since they were put in, with all of them, as the original has.
 *
 * <p>It is built from placeholders that never equal one another. The items then take their places.
 */
final class EqualKeys {
  private EqualKeys() {}

  private static final class Placeholder implements Comparable<Placeholder> {
    final Object item;
    final int position;
    final int hash;

    Placeholder(Object item, int position, int hash) {
      this.item = item;
      this.position = position;
      this.hash = hash;
    }

    @Override
    public int hashCode() {
      return hash;
    }

    @Override
    public boolean equals(Object other) {
      return other == this;
    }

    @Override
    public int compareTo(Placeholder other) {
      return Integer.compare(position, other.position);
    }
  }

  static Object build(Contents contents, int stride) {
    Object[] placeholders = new Object[contents.items.length];
    for (int i = 0; i < placeholders.length; i++) {
      Object item = contents.items[i];
      placeholders[i] = item == null ? null : new Placeholder(item, i, i % stride == 0 ? item.hashCode() : 0);
    }
    Comparator<Object> comparator = contents.comparator;
    contents.comparator = null;
    Object container = contents.build(placeholders);
    contents.comparator = comparator;
    putItemsIn(container);
    if (comparator != null) {
      new Fields(InstanceField.allOf(container.getClass())).named("comparator").set(container, comparator);
    }
    return container;
  }

  /** The container leads to nothing but its own nodes and the placeholders. */
  private static void putItemsIn(Object container) {
    Set<Object> seen = Held.identitySet(List.of());
    List<Object> work = new ArrayList<>(List.of(container));
    while (!work.isEmpty()) {
      Object part = work.remove(work.size() - 1);
      if (part == null || !seen.add(part)) {
        continue;
      }
      for (int i = 0; part instanceof Object[] && i < ((Object[]) part).length; i++) {
        ((Object[]) part)[i] = replaced(((Object[]) part)[i], work);
      }
      for (InstanceField field : InstanceField.allOf(part.getClass())) {
        // The collector's own links lead anywhere.
        if (field.width == 0 && (field.declarer() != Reference.class || field.name.equals("referent"))) {
          field.set(part, replaced(field.get(part), work));
        }
      }
    }
  }

  private static Object replaced(Object held, List<Object> work) {
    if (held instanceof Placeholder) {
      return ((Placeholder) held).item;
    }
    work.add(held);
    return held;
  }
}
