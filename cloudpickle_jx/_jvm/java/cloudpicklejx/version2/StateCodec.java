package cloudpicklejx.version2;

import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.staticcodecs.StaticsReader;
import cloudpicklejx.statics.Holdings;
import cloudpicklejx.statics.Singletons;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.StaticObjects;

/**
 * The static numbers, enums and generators of some classes, for those that the load initializes.
 *
 * <p>For each class: its name, the length of the rest, a digest of its containers, and then fields up to an
 * empty name. A field is its name, whether it may describe those containers, and a {@link StoredValue}.
 */
public final class StateCodec extends Codec {
  public StateCodec() {
    super("#statics");
  }

  /** A class that the load has initialized may borrow an object from one that is in use. */
  static boolean mayChange(Object object, StaticsReader load) {
    return object == null || !new StaticObjects().isInFinalField(object)
        || Holdings.finalFieldsWith(object).stream().allMatch(field -> load.isNew(field.owner));
  }

  @Override
  public boolean isValue() {
    return true;
  }

  @Override
  public Object create(RecordReader in) throws ReflectiveOperationException {
    StaticsReader load = in.shared(StaticsReader.class);
    for (int left = in.readCount(); left > 0; left--) {
      Class<?> type = in.readClass();
      int length = (int) in.readBits(4);
      load.initialize(type);
      if (load.isNew(type) && load.claim(type)) {
        restore(type, in, load);
      } else {
        in.skip(length);
      }
    }
    return this;
  }

  private static void restore(Class<?> type, RecordReader in, StaticsReader load) throws ReflectiveOperationException {
    boolean takesNumbers = in.readCount() == ContainerDigest.of(type);
    for (String name = in.readString(); !name.isEmpty(); name = in.readString()) {
      boolean isNumber = in.readCount() != 0;
      StoredValue stored = new StoredValue(in);
      StaticField field = StaticField.find(type, name);
      if (field == null || isNumber && !takesNumbers) {
        continue;
      }
      if (field.type == type && !type.isEnum() && field.get() == null) {
        Singletons.callAccessor(field);
      }
      // A number or an enum is replaced in its field. Anything else is changed within the object that the field holds.
      if (field.width != 0 || StoredValue.isReplaced(field.type) || mayChange(field.get(), load)) {
        stored.restore(field, in.classes);
      }
    }
  }
}
