package cloudpicklejx.read;

import cloudpicklejx.access.InstanceField;

/** A field or an array element that waits for its object. */
public final class Link {
  private final Object holder;
  private final InstanceField slot;
  private final int index;

  /** The slot is null for an array element. */
  public Link(Object holder, InstanceField slot, int index) {
    this.holder = holder;
    this.slot = slot;
    this.index = index;
  }

  public static void set(Object holder, InstanceField slot, int index, Object value) {
    if (slot == null) {
      ((Object[]) holder)[index] = value;
    } else {
      slot.set(holder, value);
    }
  }

  public void set(Object value) {
    set(holder, slot, index, value);
  }

  public boolean accepts(Object value) {
    Class<?> type = slot == null ? holder.getClass().getComponentType() : slot.type();
    return type != null && type.isInstance(value);
  }
}
