package cloudpicklejx.write;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** A chain of objects, each of which holds the next. It says how, for Python to spell. */
public final class Path {
  private final List<Object> chain;

  /** How one object holds another. */
  public static final class Step {
    /** "field", "index", "value" (of a map), "key", or "" for a wrapper's contents and for what a hook made up. */
    public final String kind;
    /** The field's name, the index, or the value's key. */
    public final Object which;

    Step(String kind, Object which) {
      this.kind = kind;
      this.which = which;
    }
  }

  public Path(List<Object> chain) {
    this.chain = chain;
  }

  public int stepCount() {
    return Math.max(0, chain.size() - 1);
  }

  public Step step(int position) {
    Object holder = chain.get(position);
    Object held = chain.get(position + 1);
    if (!Jdk.owns(holder.getClass()) || !(holder instanceof Map || holder instanceof Iterable)) {
      for (InstanceField field : InstanceField.allOf(holder.getClass())) {
        if (field.width == 0 && field.get(holder) == held) {
          return new Step("field", field.name);
        }
      }
    }
    try {
      return toElement(holder, held);
    } catch (RuntimeException e) {
      // The application's own collection may refuse to be read.
      return new Step("", null);
    }
  }

  private static Step toElement(Object holder, Object held) {
    if (holder instanceof Map) {
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) holder).entrySet()) {
        if (entry.getKey() == held) {
          return new Step("key", null);
        }
        if (entry.getValue() == held) {
          return new Step("value", entry.getKey());
        }
      }
    }
    Object[] items =
        holder instanceof Collection
            ? ((Collection<?>) holder).toArray()
            : holder instanceof Object[] ? (Object[]) holder : new Object[0];
    for (int i = 0; i < items.length; i++) {
      if (items[i] == held) {
        return new Step("index", i);
      }
    }
    return new Step("", null);
  }
}
