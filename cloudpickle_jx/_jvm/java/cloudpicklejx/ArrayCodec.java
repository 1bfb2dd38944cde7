package cloudpicklejx;

import java.lang.reflect.Array;

/** Arrays of references. */
final class ArrayCodec extends Codec {
  ArrayCodec(Class<?> type) {
    super(type);
  }

  @Override
  boolean isSequence() {
    return true;
  }

  @Override
  void write(Object object, RecordWriter out) {
    Object[] array = (Object[]) object;
    out.writeReferences(array, array.length);
  }

  @Override
  Object create(RecordReader in) {
    return Array.newInstance(type.getComponentType(), in.referencesLeft());
  }

  @Override
  void fill(Object shell, RecordReader in) {
    Object[] array = (Object[]) shell;
    in.linkElements(array, array.length);
  }
}
