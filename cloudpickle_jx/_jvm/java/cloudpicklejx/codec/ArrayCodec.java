package cloudpicklejx.codec;

import java.lang.reflect.Array;

/** Arrays of references. */
public final class ArrayCodec extends Codec {
  public ArrayCodec(Class<?> type) {
    super(type);
  }

  @Override
  public boolean has(Trait trait) {
    return trait == Trait.SEQUENCE || trait == Trait.GROWS;
  }

  @Override
  public boolean isUniform() {
    return true;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    Object[] array = (Object[]) object;
    out.writeReferences(array, array.length);
  }

  @Override
  public Object create(RecordReader in) {
    return Array.newInstance(type.getComponentType(), in.referencesLeft());
  }

  @Override
  public void fill(Object shell, RecordReader in) {
    Object[] array = (Object[]) shell;
    in.linkElements(array, 0, array.length);
  }

  @Override
  public Object finish(Object shell, RecordReader in) {
    Object[] array = (Object[]) shell;
    for (int i = 0; i < array.length; i++) {
      in.copy().prepare();
      in.linkElements(array, i, i + 1);
    }
    return array;
  }
}
