package cloudpicklejx.read;

import cloudpicklejx.access.InstanceField;

/** A field or an array element that waits for its final object. */
final class Link {
  private final Object holder;
  /** Null for an array element. */
  private final InstanceField field;
  private final int index;
  private Object lastSeen;

  Link(Object holder, InstanceField field, int index) {
    this.holder = holder;
    this.field = field;
    this.index = index;
    lastSeen = get();
  }

  static void set(Object holder, InstanceField field, int index, Object value) {
    if (field == null) {
      ((Object[]) holder)[index] = value;
    } else {
      field.set(holder, value);
    }
  }

  /** Does nothing if a hook has put something of its own there meanwhile. */
  void update(Object value) {
    if (get() == lastSeen) {
      set(holder, field, index, value);
      lastSeen = get();
    }
  }

  boolean accepts(Object value) {
    Class<?> type = field == null ? holder.getClass().getComponentType() : field.type();
    return type != null && type.isInstance(value);
  }

  private Object get() {
    return field == null ? ((Object[]) holder)[index] : field.get(holder);
  }
}
