package cloudpicklejx.staticcodecs;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.LeftOut;
import cloudpicklejx.codec.Held;
import cloudpicklejx.io.Memory;
import cloudpicklejx.jdk.ThreadLocalCodec;
import cloudpicklejx.statics.Elements;
import cloudpicklejx.statics.Values;
import java.lang.reflect.Array;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;

/**
 * An image is what one object held at one moment, and can be put back into it. It is a shallow copy made with no
 * constructor; or, for the two classes that keep their state where only their methods may go, an array of the contents.
 */
public final class Images {
  private Images() {}

  static Object of(Object object) {
    if (object instanceof WeakHashMap) {
      return Elements.of(object);
    }
    if (object instanceof ThreadLocal) {
      return ThreadLocalCodec.isSet((ThreadLocal<?>) object) ? new Object[] {((ThreadLocal<?>) object).get()} : new Object[0];
    }
    return twinOf(object);
  }

  /** A new object with the same fields. It is no constant, so it is written like any other. */
  static Object twinOf(Object object) {
    return object.getClass().isArray() ? Memory.duplicate(object) : copyFields(object, Access.allocate(object.getClass()));
  }

  /** An object of its own that the image of this one can be put into. */
  static Object blankLike(Object object) {
    return object instanceof WeakHashMap ? copyFields(new WeakHashMap<>(), twinOf(object)) : twinOf(object);
  }

  private static Object copyFields(Object from, Object to) {
    for (InstanceField field : InstanceField.allOf(from.getClass())) {
      if (!isCachedView(field)) {
        field.copy(from, to);
      }
    }
    return to;
  }

  /** Gives a loaded object's image what streams leave out and nothing can make again, such as a transient lock. */
  static Object completedFrom(Object image, Object own) {
    LeftOut leftOut = LeftOut.ofObject(own);
    for (InstanceField field : InstanceField.allOf(image.getClass())) {
      boolean isLost = leftOut != null && leftOut.covers(field)
          || !Jdk.owns(field.declarer()) && Values.of(own.getClass()).isTransient(field) && Values.isFixed(field);
      if (isLost && field.width == 0 && field.get(image) == null) {
        field.copy(own, image);
      }
    }
    return image;
  }

  /** What an image, or any other object, refers to. */
  public static Object[] referencesIn(Object image) {
    if (image instanceof Object[]) {
      return (Object[]) image;
    }
    List<InstanceField> fields = InstanceField.allOf(image.getClass());
    Object[] references = new Object[fields.size()];
    for (int i = 0; i < references.length; i++) {
      references[i] = fields.get(i).width == 0 ? fields.get(i).get(image) : null;
    }
    return references;
  }

  /** The image with other objects in the places of some. It is itself if it refers to none of them. */
  static Object replacing(Object image, Map<Object, Object> replacements) {
    Object[] references = referencesIn(image);
    Object replaced = image;
    for (int i = 0; i < references.length; i++) {
      if (replacements.containsKey(references[i])) {
        replaced = replaced == image ? twinOf(image) : replaced;
        if (image instanceof Object[]) {
          ((Object[]) replaced)[i] = replacements.get(references[i]);
        } else {
          InstanceField.allOf(image.getClass()).get(i).set(replaced, replacements.get(references[i]));
        }
      }
    }
    return replaced;
  }

  @SuppressWarnings("unchecked") // The image is of an object with the same declaration.
  static void putInto(Object image, Object target) {
    if (target.getClass().isArray()) {
      System.arraycopy(image, 0, target, 0, Array.getLength(target));
    } else if (target instanceof WeakHashMap) {
      refill(target, (Object[]) image);
    } else if (!(target instanceof ThreadLocal)) {
      copyFields(image, target);
    } else if (Array.getLength(image) == 0) {
      ((ThreadLocal<?>) target).remove();
    } else {
      ((ThreadLocal<Object>) target).set(Array.get(image, 0));
    }
  }

  @SuppressWarnings("unchecked") // The items are of a map with the same declaration.
  static void refill(Object map, Object[] items) {
    ((Map<?, ?>) map).clear();
    for (int i = 0; i < items.length; i += 2) {
      ((Map<Object, Object>) map).put(items[i], items[i + 1]);
    }
  }

  /** Whether an object still holds what it did. */
  static boolean shows(Object image, Object object) {
    if (image instanceof Object[]) {
      return Held.areSame((Object[]) image, (Object[]) of(object));
    }
    return image.getClass().isArray() ? Objects.deepEquals(image, object)
        : InstanceField.allOf(image.getClass()).stream().allMatch(field -> field.isSameIn(image, object) || isCachedView(field));
  }

  /** A map makes its keySet() and the like as it is first read. They would show another map if they were copied. */
  private static boolean isCachedView(InstanceField field) {
    return field.isTransient() && Jdk.owns(field.declarer()) && Map.class.isAssignableFrom(field.declarer())
        && Collection.class.isAssignableFrom(field.type());
  }
}
