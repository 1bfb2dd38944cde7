package cloudpicklejx.copy;

import cloudpicklejx.Refusal;
import java.util.ArrayList;
import java.util.List;

/** A refusal, with the way from the root to the object that is refused. */
public final class Blocked extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Each holds the next. A collection's storage is left out, so that it holds its elements directly. */
  public final transient List<Object> chain = new ArrayList<>();
  public final String typeName;

  Blocked(Refusal refusal, List<Object> fieldByField) {
    super(refusal.getMessage(), refusal.getCause());
    Object culprit = fieldByField.get(fieldByField.size() - 1);
    typeName = culprit.getClass().getTypeName();
    boolean isInCollection = false;
    for (Object each : fieldByField) {
      boolean isCollection = each instanceof Iterable || each instanceof java.util.Map;
      boolean isStorage =
          isInCollection && each != culprit && !isCollection
              && (each instanceof Object[] || JdkClasses.isPartOfCollection(each.getClass()));
      if (!isStorage) {
        chain.add(each);
        isInCollection = isCollection && each.getClass().getClassLoader() == null;
      }
    }
  }
}
