package cloudpicklejx.iterators;

import java.util.AbstractMap;
import java.util.Map;
import java.util.Objects;

/** Stands for an entry of a JDK map, and like it reads and writes through to the map for as long as that has the key. */
final class HeldEntry implements Map.Entry<Object, Object> {
  Object key;
  /** Counts while the entry is in no map. */
  Object value;
  /** The map's own entry, or null. */
  Map.Entry<Object, Object> inMap;
  /** For an entry that a {@link ResumedIterator} has given out: the hash table to look the key up in. */
  Object table;

  @Override
  public Object getKey() {
    return inMap == null ? key : inMap.getKey();
  }

  @Override
  public Object getValue() {
    if (inMap != null || isInTable()) {
      value = inMap != null ? inMap.getValue() : HashTables.call(table, "get", key);
    }
    return value;
  }

  @Override
  public Object setValue(Object next) {
    Object old = getValue();
    if (inMap != null) {
      inMap.setValue(next);
    } else if (isInTable()) {
      HashTables.call(table, "put", key, next);
    }
    value = next;
    return old;
  }

  private boolean isInTable() {
    return table != null && (Boolean) HashTables.call(table, "containsKey", key);
  }

  @Override
  public boolean equals(Object other) {
    return new AbstractMap.SimpleEntry<>(this).equals(other);
  }

  @Override
  public int hashCode() {
    return Objects.hashCode(getKey()) ^ Objects.hashCode(getValue());
  }

  @Override
  public String toString() {
    return getKey() + "=" + getValue();
  }
}
