package cloudpicklejx.statics;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Static final fields, by the identity of the object that each holds.
 *
 * <p>A dump asks about every string, so a look-up takes no lock and makes no object. One thread adds at a time.
 */
final class FinalFields {
  private final Set<Class<?>> heldTypes = ConcurrentHashMap.newKeySet();
  private volatile Entry[] table = new Entry[1 << 10];
  private int size;

  private static final class Entry {
    final Object held;
    final StaticField field;
    final Entry next;

    Entry(StaticField field, Entry next) {
      held = field.get();
      this.field = field;
      this.next = next;
    }
  }

  void add(StaticField field) {
    heldTypes.add(field.get().getClass());
    if (++size > table.length / 4) {
      Entry[] larger = new Entry[4 * table.length];
      for (Entry first : table) {
        for (Entry entry = first; entry != null; entry = entry.next) {
          put(entry.field, larger);
        }
      }
      table = larger;
    }
    put(field, table);
  }

  private static void put(StaticField field, Entry[] table) {
    int bucket = System.identityHashCode(field.get()) & table.length - 1;
    table[bucket] = new Entry(field, table[bucket]);
  }

  boolean holdAny(Class<?> type) {
    return heldTypes.contains(type);
  }

  boolean hold(Object object) {
    Entry entry = bucketOf(object);
    while (entry != null && entry.held != object) {
      entry = entry.next;
    }
    return entry != null;
  }

  List<StaticField> holding(Object object) {
    List<StaticField> fields = new ArrayList<>(2);
    for (Entry entry = bucketOf(object); entry != null; entry = entry.next) {
      if (entry.held == object) {
        fields.add(entry.field);
      }
    }
    return fields;
  }

  private Entry bucketOf(Object object) {
    Entry[] now = table;
    return now[System.identityHashCode(object) & now.length - 1];
  }
}
