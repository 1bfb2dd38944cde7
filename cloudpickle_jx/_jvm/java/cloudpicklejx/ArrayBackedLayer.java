package cloudpicklejx;

/** A container that is an array of elements and one setting. Order is kept with no comparing. */
final class ArrayBackedLayer extends Layer {
  private final Slot array;
  /** Null where the array is always full. */
  private final Slot size;
  /** Null where this JDK has no such field. */
  private final Slot setting;

  ArrayBackedLayer(Class<?> owner, String array, String size, String setting) {
    super(owner);
    this.array = Slot.find(owner, array);
    this.size = size == null ? null : Slot.find(owner, size);
    Slot own = Slot.find(owner, setting);
    this.setting = own != null ? own : Slot.find(owner.getSuperclass(), setting);
  }

  private boolean settingIsReference() {
    return setting != null && setting.width == 0;
  }

  @Override
  void write(Object object, RecordWriter out) {
    Object[] elements = (Object[]) array.get(object);
    int count = size == null ? elements.length : (int) size.bits(object);
    out.data.writeCount(count);
    if (settingIsReference()) {
      out.writeReference(setting.get(object));
    } else {
      out.data.writeCount(setting == null ? 0 : (int) setting.bits(object));
    }
    out.writeReferences(elements, count);
  }

  @Override
  void fill(Object shell, RecordReader in) {
    int count = in.readCount();
    if (settingIsReference()) {
      in.link(shell, setting);
    } else {
      int bits = in.readCount();
      if (setting != null) {
        setting.setBits(shell, bits);
      }
    }
    // An empty PriorityQueue still reads its first element.
    Object[] elements = new Object[size == null ? count : Math.max(count, 1)];
    array.set(shell, elements);
    if (size != null) {
      size.setBits(shell, count);
    }
    in.linkElements(elements, count);
  }

  @Override
  void finish(Object shell, RecordReader in) {
    int count = in.readCount();
    if (settingIsReference()) {
      in.prepare();
    } else {
      in.readCount();
    }
    for (int i = 0; i < count; i++) {
      in.prepare();
    }
  }

  @Override
  boolean needsFinish() {
    return false;
  }

  @Override
  void describe(Output out) {}

  @Override
  Layer adapt(Input stored) {
    return this;
  }
}
