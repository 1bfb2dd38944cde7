package cloudpicklejx.version2;

import cloudpicklejx.codec.Codec;
import cloudpicklejx.staticcodecs.StaticsReader;
import cloudpicklejx.statics.StaticObjects;

/** The static state that version 2 stored unasked. It goes to the classes that its load initializes, and no other. */
public final class Statics {
  private Statics() {}

  public static Codec codecNamed(String name) {
    return name.equals("#statics") ? new StateCodec() : new SingletonCodec(name);
  }

  /** A class that the load has initialized may borrow an object from one that is in use. */
  static boolean mayChange(Object object, StaticsReader load) {
    return object == null
        || new StaticObjects().finalFieldsWith(object).stream().allMatch(field -> load.isNew(field.owner));
  }
}
