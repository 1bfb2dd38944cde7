package cloudpicklejx;

/** A field or an array element that waits for its object. */
final class Link {
  private final Object holder;
  private final Slot slot;
  private final int index;

  /** The slot is null for an array element. */
  Link(Object holder, Slot slot, int index) {
    this.holder = holder;
    this.slot = slot;
    this.index = index;
  }

  static void set(Object holder, Slot slot, int index, Object value) {
    if (slot == null) {
      ((Object[]) holder)[index] = value;
    } else {
      slot.set(holder, value);
    }
  }

  void set(Object value) {
    set(holder, slot, index, value);
  }

  boolean accepts(Object value) {
    Class<?> type = slot == null ? holder.getClass().getComponentType() : slot.type();
    return type != null && type.isInstance(value);
  }
}
