package cloudpicklejx.copy;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.NamedFields;
import cloudpicklejx.io.Memory;
import cloudpicklejx.statics.StaticObjects;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Random;

/** copy.copy for Java objects: a new object that holds the same things. */
public final class ShallowCopy {
  private ShallowCopy() {}

  public static Object of(Object object, Classes classes) throws Throwable {
    if (object == null) {
      return null;
    }
    if (object.getClass().isArray()) {
      return Memory.duplicate(object);
    }
    // A public clone knows which of its parts are private storage, as a BitSet's words are.
    Method clone = publicClone(object.getClass());
    if (clone != null) {
      try {
        return Access.lookup().unreflect(clone).invoke(object);
      } catch (CloneNotSupportedException | UnsupportedOperationException e) {
        // The class says that it has none after all.
      }
    }
    if (new StaticObjects().includes(object)) {
      return object;
    }
    // A Random keeps its seed in an object, and two that shared it would draw from one sequence.
    Object seed = object instanceof Random ? NamedFields.of(Random.class).get(object, "seed") : null;
    return new Remake(object, classes, part -> part != seed).finish(part -> part);
  }

  private static Method publicClone(Class<?> type) {
    try {
      Method clone = type.getMethod("clone");
      return Modifier.isStatic(clone.getModifiers()) || clone.getReturnType().isPrimitive() ? null : clone;
    } catch (NoSuchMethodException e) {
      return null;
    }
  }
}
