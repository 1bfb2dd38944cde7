package cloudpicklejx.containers;

import cloudpicklejx.codec.ScalarCodec;
import java.io.Serializable;
import java.util.Collection;
import java.util.Map;

/**
 * An application's own Map or Set. Its table was copied as it stood, which is wrong for keys that
 * hash by identity, such as enum constants.
 */
public final class ApplicationContainer extends Suspect {
  private Object[] items;

  public ApplicationContainer(Object container) {
    super(container);
    holdsAll = true;
  }

  @Override
  boolean isSound() {
    Map<?, ?> map = container instanceof Map ? (Map<?, ?>) container : null;
    try {
      for (Object key : map != null ? map.keySet() : (Collection<?>) container) {
        // Strings and numbers hash alike everywhere, and a lookup may have effects of its own.
        boolean mayHaveMoved = key != null && !ScalarCodec.covers(key.getClass());
        if (mayHaveMoved && !(map != null ? map.containsKey(key) : ((Collection<?>) container).contains(key))) {
          return false;
        }
      }
    } catch (UnsupportedOperationException | ClassCastException e) {
      // It cannot list its keys or look them up, so there is nothing to check it by.
    }
    return true;
  }

  @Override
  @SuppressWarnings("unchecked")
  boolean rebuild() {
    if (holdsAll) {
      items = Contents.itemsOf(container);
    }
    if (container instanceof Map) {
      ((Map<?, ?>) container).clear();
      holdsAll = false;
      return Contents.putAll((Map<Object, Object>) container, items, false) != null;
    }
    ((Collection<?>) container).clear();
    holdsAll = false;
    return Contents.addAll((Collection<Object>) container, items) != null;
  }

  /**
   * Its own code has merged them, as it would under the JDK's streams. Only a Serializable class has agreed to that.
   */
  @Override
  boolean buildWithEqualKeys() {
    return container instanceof Serializable;
  }
}
