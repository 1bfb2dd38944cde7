package cloudpicklejx.containers;

import java.util.Collection;
import java.util.Map;

/**
 * An application's own Map or Set. Its table was copied as it stood, which is wrong for keys that
 * hash by identity, such as enum constants.
 */
public final class ForeignTable extends Suspect {
  private Table table;

  public ForeignTable(Object container) {
    super(container);
    built = true;
  }

  @Override
  public boolean isSound() {
    try {
      return Table.findsEveryKey(container);
    } catch (UnsupportedOperationException e) {
      // It cannot list its keys, so there is nothing to check it by.
      return true;
    }
  }

  @Override
  @SuppressWarnings("unchecked")
  public boolean rebuild() {
    if (built) {
      table = new Table();
      table.items = Table.itemsOf(container);
    }
    if (container instanceof Map) {
      ((Map<?, ?>) container).clear();
      built = false;
      return table.putAll((Map<Object, Object>) container, false) != null;
    }
    ((Collection<?>) container).clear();
    built = false;
    return table.addAll((Collection<Object>) container) != null;
  }
}
