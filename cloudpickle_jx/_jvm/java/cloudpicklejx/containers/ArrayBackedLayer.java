package cloudpicklejx.containers;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Fields;
import cloudpicklejx.codec.Layer;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;

/** A container that is an array of elements and one setting. Order is kept with no comparing. */
public final class ArrayBackedLayer extends Layer {
  private final InstanceField array;
  /** Null where the array is always full. */
  private final InstanceField size;
  /** Null where this JDK has no such field. */
  private final InstanceField setting;
  private final boolean isSettingReference;

  ArrayBackedLayer(Class<?> owner, String array, String size, String setting) {
    super(owner, Kind.CONTAINER);
    Fields fields = new Fields(InstanceField.allOf(owner));
    this.array = fields.named(array);
    this.size = fields.named(size);
    this.setting = fields.named(setting);
    isSettingReference = this.setting != null && this.setting.width == 0;
  }

  @Override
  public boolean isFailFast() {
    return owner == ArrayList.class;
  }

  @Override
  public int modifications(Object list) {
    return isFailFast() ? (int) setting.bits(list) : 0;
  }

  private int count(Object object, Object[] elements) {
    int count = size == null ? elements.length : (int) size.bits(object);
    if (count > elements.length) {
      throw new ConcurrentModificationException();
    }
    return count;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    Object[] elements = (Object[]) array.get(object);
    int count = count(object, elements);
    out.data.writeCount(count);
    if (isSettingReference) {
      out.writeReference(setting.get(object));
    } else {
      out.data.writeCount(setting == null || isFailFast() && out.isForDigest() ? 0 : (int) setting.bits(object));
    }
    out.writeReferences(elements, count);
  }

  @Override
  public void fill(Object shell, RecordReader in) {
    int count = in.readCount();
    if (isSettingReference) {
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
    in.linkElements(elements, 0, count);
  }

  @Override
  public void finish(Object shell, RecordReader in) {
    int count = in.readCount();
    if (isSettingReference) {
      in.prepare();
    } else {
      in.readCount();
    }
    for (int i = 0; i < count; i++) {
      in.prepare();
    }
  }
}
