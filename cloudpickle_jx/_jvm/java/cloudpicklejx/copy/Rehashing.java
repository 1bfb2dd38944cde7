package cloudpicklejx.copy;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Classes;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;

/** Rebuilds the hash tables of a deep copy whose keys do not hash as their originals do, such as Python's objects. */
public final class Rehashing {
  private final Classes classes;
  private final List<Table> tables = new ArrayList<>();

  private final class Table {
    final Object twin;
    final Plan plan;
    /** Its entries, from the moment that it is cleared until it has them all again. */
    List<Map.Entry<Object, Object>> entries;
    RuntimeException failure;

    Table(Object twin, Plan plan) {
      this.twin = twin;
      this.plan = plan;
    }

    void repair() {
      try {
        if (!(twin instanceof Map || twin instanceof Set)) {
          remake();
        } else if (entries != null || !findsItsKeys()) {
          refill();
        }
        failure = null;
      } catch (RuntimeException e) {
        failure = e;
      }
    }

    private boolean findsItsKeys() {
      for (Map.Entry<Object, Object> entry : entriesOf(twin)) {
        Object key = entry.getKey();
        if (!(twin instanceof Map ? ((Map<?, ?>) twin).containsKey(key) : ((Set<?>) twin).contains(key))) {
          return false;
        }
      }
      return true;
    }

    @SuppressWarnings("unchecked") // It gets back what it held.
    private void refill() {
      Map<Object, Object> map = twin instanceof Map ? (Map<Object, Object>) twin : null;
      Set<Object> set = map == null ? (Set<Object>) twin : null;
      List<Map.Entry<Object, Object>> all = entries != null ? entries : entriesOf(twin);
      try {
        (map != null ? map.keySet() : set).clear();
      } catch (UnsupportedOperationException e) {
        remake();
        return;
      }
      entries = all;
      for (Map.Entry<Object, Object> entry : all) {
        if (map != null) {
          map.put(entry.getKey(), entry.getValue());
        } else {
          set.add(entry.getKey());
        }
      }
      if ((map != null ? map.size() : set.size()) < all.size()) {
        throw new Refusal("the copies of some of its keys are equal to each other");
      }
      entries = null;
    }

    /** By its own hooks, and in place, since its holders have it already. */
    private void remake() {
      Object remade = Remake.shallow(twin, classes);
      if (remade.getClass() != twin.getClass()) {
        throw new Refusal("its keys hash differently in a copy, and its hooks rebuild it as another class");
      }
      plan.overwrite(twin, remade);
      if ((twin instanceof Map || twin instanceof Set) && !findsItsKeys()) {
        throw new Refusal("its keys hash differently in a copy, and it cannot be filled again");
      }
    }
  }

  Rehashing(Classes classes) {
    this.classes = classes;
  }

  /** Whether it has a table of its own. A HashSet's is in its map, and a wrapper's in what it wraps. */
  static boolean isHashTable(Object object, Plan plan) {
    if (plan.hashRole.kind == HashRole.Kind.KEEPER) {
      return object instanceof Map || object instanceof Set;
    }
    return plan.hashRole.kind == HashRole.Kind.PAIRS || plan.hashRole.kind == HashRole.Kind.KEYS
        || object instanceof HashMap || object instanceof ConcurrentHashMap || object instanceof WeakHashMap
        || object instanceof Hashtable;
  }

  private static List<Map.Entry<Object, Object>> entriesOf(Object table) {
    List<Map.Entry<Object, Object>> entries = new ArrayList<>();
    if (table instanceof Map) {
      ((Map<?, ?>) table).forEach((key, value) -> entries.add(new AbstractMap.SimpleEntry<>(key, value)));
    } else {
      ((Set<?>) table).forEach(key -> entries.add(new AbstractMap.SimpleEntry<>(key, null)));
    }
    return entries;
  }

  void add(Object twin, Plan plan) {
    tables.add(new Table(twin, plan));
  }

  public int size() {
    return tables.size();
  }

  /** Does what it can for the tables from this one on. A key that calls Python may not be complete yet. */
  public void repairFrom(int first) {
    tables.subList(Math.min(first, size()), size()).forEach(Table::repair);
  }

  /** Every key is complete now, so a table that cannot be rebuilt is refused. */
  public void settle() {
    // A key may hash by a table that comes later, so the second round mends what the first got wrong.
    repairFrom(0);
    repairFrom(0);
    for (Table table : tables) {
      if (table.failure != null) {
        Refusal refusal =
            table.failure instanceof Refusal ? (Refusal) table.failure
                                             : new Refusal("filling its copy threw " + table.failure, table.failure);
        throw new Blocked(refusal, List.of(table.twin));
      }
    }
    tables.clear();
  }
}
