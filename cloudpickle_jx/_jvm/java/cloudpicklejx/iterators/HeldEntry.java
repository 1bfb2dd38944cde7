package cloudpicklejx.iterators;

import java.util.Map;
import java.util.Objects;

/**
 * The copy of an entry that was taken out of a JDK map. If the map was copied too, it is a view of the copy's entry.
 */
final class HeldEntry implements Map.Entry<Object, Object> {
  Object key;
  Object value;
  /** The map's own entry. While this is null, the two fields above count. */
  Map.Entry<Object, Object> inMap;

  @Override
  public Object getKey() {
    return inMap == null ? key : inMap.getKey();
  }

  @Override
  public Object getValue() {
    return inMap == null ? value : inMap.getValue();
  }

  @Override
  public Object setValue(Object next) {
    Object old = inMap == null ? value : inMap.setValue(next);
    value = next;
    return old;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Map.Entry
        && Objects.equals(getKey(), ((Map.Entry<?, ?>) other).getKey())
        && Objects.equals(getValue(), ((Map.Entry<?, ?>) other).getValue());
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
