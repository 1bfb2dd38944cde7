package cloudpicklejx.containers;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.ScalarCodec;
import cloudpicklejx.codec.Suspect;
import cloudpicklejx.statics.Elements;
import java.io.Serializable;
import java.util.Collection;
import java.util.Map;
import java.util.Set;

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

  /** Whether the Map or Set has no array, and holds another that is no view of its own. That one has the table. */
  public static boolean onlyDelegates(Object container) {
    boolean holdsAnother = false;
    for (InstanceField field : InstanceField.allOf(container.getClass())) {
      Object held = field.width == 0 && !Jdk.owns(field.declarer()) ? field.get(container) : null;
      if (held instanceof Object[]) {
        return false;
      }
      holdsAnother |= (held instanceof Map || held instanceof Set) && !refersTo(held, container);
    }
    return holdsAnother;
  }

  private static boolean refersTo(Object view, Object container) {
    return InstanceField.allOf(view.getClass()).stream()
        .anyMatch(field -> field.width == 0 && field.get(view) == container);
  }

  @Override
  protected boolean isSound() {
    Map<?, ?> map = container instanceof Map ? (Map<?, ?>) container : null;
    Object[] keys;
    try {
      keys = (map != null ? map.keySet() : (Collection<?>) container).toArray();
    } catch (RuntimeException e) {
      // Listing keys hashes none, so the original fails too, as a wrapper around null does.
      return true;
    }
    try {
      for (Object key : keys) {
        // Strings and numbers hash alike everywhere, and a lookup may have effects of its own.
        boolean mayHaveMoved = key != null && !ScalarCodec.covers(key.getClass());
        if (mayHaveMoved && !(map != null ? map.containsKey(key) : ((Collection<?>) container).contains(key))) {
          return false;
        }
      }
    } catch (UnsupportedOperationException | ClassCastException e) {
      // It cannot look its keys up, so there is nothing to check it by.
    }
    return true;
  }

  @Override
  @SuppressWarnings("unchecked")
  protected boolean rebuild() {
    if (holdsAll) {
      items = Elements.of(container);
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
  protected boolean buildWithEqualKeys() {
    return container instanceof Serializable;
  }
}
