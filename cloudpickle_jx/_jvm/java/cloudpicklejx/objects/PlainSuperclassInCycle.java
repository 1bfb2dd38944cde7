package cloudpicklejx.objects;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.read.RecordReader;
import java.lang.reflect.Constructor;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * Loads the plain superclasses of a Serializable object that the hooks of other objects may use before it is finished.
 *
 * <p>Under the JDK's streams such a hook finds what the superclass's constructor has made, and typically adds a
 * listener to it. So it finds that here too. The stored state lands afterwards.
 */
final class PlainSuperclassInCycle {
  private static final ClassValue<Constructor<?>> CONSTRUCTORS =
      new ClassValue<>() {
        @Override
        protected Constructor<?> computeValue(Class<?> type) {
          return new Anatomy(type).inheritedConstructor();
        }
      };

  private PlainSuperclassInCycle() {}

  static Object create(Anatomy anatomy, RecordReader in) {
    Object shell = in.isHeldBack() ? construct(anatomy.type) : Access.allocate(anatomy.type);
    for (int i = 0; i < anatomy.layers.size() && anatomy.layers.get(i).kind == Layer.Kind.PLAIN; i++) {
      for (InstanceField field : ((PlainLayer) anatomy.layers.get(i)).fields.all) {
        if (field.width == 0) {
          Successors.watch(shell, field, in);
          in.skipReferences(1);
        }
      }
    }
    return shell;
  }

  private static Object construct(Class<?> type) {
    try {
      return CONSTRUCTORS.get(type).newInstance();
    } catch (ReflectiveOperationException e) {
      // The stored state needs no constructor, and most hooks need none either.
      return Access.allocate(type);
    }
  }

  /** The constructor's collections stay until the stored ones are finished, which runs the hooks of their elements. */
  static void finish(PlainLayer layer, Object shell, RecordReader in) {
    Map<InstanceField, Object> made = new IdentityHashMap<>();
    for (InstanceField field : layer.fields.all) {
      Object value = field.width == 0 ? field.get(shell) : null;
      if (value instanceof Collection || value instanceof Map) {
        made.put(field, value);
      }
    }
    layer.fill(shell, in.copy());
    made.forEach((field, value) -> field.set(shell, value));
    layer.finish(shell, in.copy());
    layer.fill(shell, in);
  }
}
