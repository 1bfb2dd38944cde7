package cloudpicklejx.copy;

import cloudpicklejx.access.Classes;
import cloudpicklejx.access.Memory;
import cloudpicklejx.read.GraphReader;
import cloudpicklejx.write.External;
import cloudpicklejx.write.Externals;
import cloudpicklejx.write.GraphWriter;
import java.lang.reflect.Method;

/** copy.copy for Java objects: a new object that holds the same things. */
public final class ShallowCopy {
  private ShallowCopy() {}

  public static Object of(Object object, Classes classes) throws ReflectiveOperationException {
    if (object == null) {
      return null;
    }
    if (object.getClass().isArray()) {
      return Memory.duplicate(object);
    }
    // A public clone knows which of its parts are private storage, as a BitSet's words are.
    Method clone = publicClone(object.getClass());
    if (clone != null) {
      return clone.invoke(object);
    }
    Externals externals = Externals.allButRoot();
    GraphWriter writer = new GraphWriter(classes, externals);
    writer.statics.stayInThisJvm();
    if (writer.statics.mayBeConstant(object.getClass()) && writer.statics.constantCodec(object) != null) {
      return object;
    }
    writer.addRoot(object);
    GraphReader reader = new GraphReader(classes);
    reader.addFrom(writer);
    for (External part : externals.takeNew()) {
      reader.supply(part.node, part.object);
    }
    Object copy = reader.finishRoot(0);
    reader.settle();
    return copy;
  }

  private static Method publicClone(Class<?> type) {
    if (!Cloneable.class.isAssignableFrom(type)) {
      return null;
    }
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      try {
        Method clone = owner.getMethod("clone");
        if (clone.trySetAccessible()) {
          return clone;
        }
      } catch (NoSuchMethodException e) {
        return null;
      }
    }
    return null;
  }
}
