package cloudpicklejx.iterators;

import java.util.AbstractMap;
import java.util.Map;
import java.util.Objects;

/** What a {@link ResumedIterator} gives for an entry: like the map's own, it reads and writes through. */
final class ResumedEntry implements Map.Entry<Object, Object> {
  final Object map;
  private final Object key;
  /** For when the key has been removed. */
  private Object lastValue;

  ResumedEntry(Object map, Object key) {
    this.map = map;
    this.key = key;
    lastValue = HashTables.get(map, key);
  }

  @Override
  public Object getKey() {
    return key;
  }

  @Override
  public Object getValue() {
    if (HashTables.containsKey(map, key)) {
      lastValue = HashTables.get(map, key);
    }
    return lastValue;
  }

  @Override
  public Object setValue(Object value) {
    Object old = getValue();
    if (HashTables.containsKey(map, key)) {
      HashTables.put(map, key, value);
    }
    lastValue = value;
    return old;
  }

  @Override
  public boolean equals(Object other) {
    return new AbstractMap.SimpleEntry<>(this).equals(other);
  }

  @Override
  public int hashCode() {
    return Objects.hashCode(key) ^ Objects.hashCode(getValue());
  }

  @Override
  public String toString() {
    return key + "=" + getValue();
  }
}
