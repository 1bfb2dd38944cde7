package cloudpicklejx.containers;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.Output;
import cloudpicklejx.objects.Layer;
import cloudpicklejx.read.RecordReader;
import cloudpicklejx.write.RecordWriter;

/** A container that is an array of elements and one setting. Order is kept with no comparing. */
public final class ArrayBackedLayer extends Layer {
  private final InstanceField array;
  /** Null where the array is always full. */
  private final InstanceField size;
  /** Null where this JDK has no such field. */
  private final InstanceField setting;

  public ArrayBackedLayer(Class<?> owner, String array, String size, String setting) {
    super(owner);
    this.array = InstanceField.find(owner, array);
    this.size = size == null ? null : InstanceField.find(owner, size);
    InstanceField own = InstanceField.find(owner, setting);
    this.setting = own != null ? own : InstanceField.find(owner.getSuperclass(), setting);
  }

  private boolean settingIsReference() {
    return setting != null && setting.width == 0;
  }

  @Override
  public void write(Object object, RecordWriter out) {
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
  public void fill(Object shell, RecordReader in) {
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
  public void finish(Object shell, RecordReader in) {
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
  public boolean needsFinish() {
    return false;
  }

  @Override
  public void describe(Output out) {}

  @Override
  public Layer adapt(Input stored) {
    return this;
  }
}
