package cloudpicklejx.containers;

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
    try {
      return Contents.findsEveryKey(container);
    } catch (UnsupportedOperationException e) {
      // It cannot list its keys, so there is nothing to check it by.
      return true;
    }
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

  /** Its own code has merged them, as it would under the JDK's streams. Only a Serializable class has agreed to that. */
  @Override
  boolean buildWithEqualKeys() {
    return container instanceof Serializable;
  }
}
