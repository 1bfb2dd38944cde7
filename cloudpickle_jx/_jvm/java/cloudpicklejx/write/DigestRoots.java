package cloudpicklejx.write;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** Numbers objects by identity, which Python cannot do: JPype makes a new wrapper at each access. */
public final class DigestRoots {
  private final List<Object> objects = new ArrayList<>();
  private final Map<Object, Integer> numbers = new IdentityHashMap<>(4);

  /** From 0 on, in the order of first calls; -1 for null. */
  public int numberOf(Object object) {
    if (object != null && numbers.putIfAbsent(object, objects.size()) == null) {
      objects.add(object);
    }
    return numbers.getOrDefault(object, -1);
  }

  public Object[] toArray() {
    return objects.toArray();
  }
}
