package cloudpicklejx.staticcodecs;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.LeftOut;
import cloudpicklejx.io.Memory;
import cloudpicklejx.statics.Assignments;
import cloudpicklejx.statics.Elements;
import cloudpicklejx.statics.Values;
import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;

/** What one object held at one moment: its numbers, and which objects it referred to. It can be put back in place. */
final class Image {
  /** By field, with null for a primitive one; or by element. */
  final Object[] references;
  /** Empty for an array, and for the two classes that keep their state where only their methods may go. */
  final List<InstanceField> fields;
  /** A long for each field, or a copy of an array of primitives. */
  private final Object bits;

  Image(List<InstanceField> fields, Object[] references, Object bits) {
    this.fields = fields;
    this.references = references;
    this.bits = bits;
  }

  static Image of(Object object) {
    if (object instanceof Object[] || object instanceof WeakHashMap) {
      return new Image(List.of(), Elements.of(object), null);
    }
    if (object.getClass().isArray()) {
      return new Image(List.of(), new Object[0], Memory.duplicate(object));
    }
    if (object instanceof ThreadLocal) {
      ThreadLocal<?> local = (ThreadLocal<?>) object;
      return new Image(List.of(), isSet(local) ? new Object[] {local.get()} : new Object[0], null);
    }
    return of(object, InstanceField.allOf(object.getClass()));
  }

  private static Image of(Object object, List<InstanceField> fields) {
    Object[] references = new Object[fields.size()];
    long[] bits = new long[fields.size()];
    for (int i = 0; i < bits.length; i++) {
      if (fields.get(i).width == 0) {
        references[i] = fields.get(i).get(object);
      } else {
        bits[i] = fields.get(i).bits(object);
      }
    }
    return new Image(fields, references, bits);
  }

  /**
   * Of a loaded object, to be put into one of this JVM's. That one keeps what streams leave out and nothing can make
   * again, such as a transient lock.
   */
  static Image ofLoaded(Object loaded) {
    Image whole = of(loaded);
    LeftOut leftOut = LeftOut.ofObject(loaded);
    List<InstanceField> carried = new ArrayList<>(whole.fields);
    carried.removeIf(field -> field.width == 0 && field.get(loaded) == null
        && (leftOut != null && leftOut.covers(field) || isTransientForGood(field, loaded)));
    return carried.size() == whole.fields.size() ? whole : of(loaded, carried);
  }

  private static boolean isTransientForGood(InstanceField field, Object object) {
    return !Jdk.owns(field.declarer()) && Values.of(object.getClass()).isTransient(field)
        && (Modifier.isFinal(field.field.getModifiers())
        || Assignments.of(field.declarer()).setOnlyInConstructors(field));
  }

  /** Whether one object's image can be put into the other. */
  static boolean fits(Object source, Object target) {
    return source != null && target != null && source.getClass() == target.getClass()
        && (!source.getClass().isArray() || Array.getLength(source) == Array.getLength(target));
  }

  /** An object that the image of this one can be put into. */
  static Object blankLike(Object object) {
    if (object.getClass().isArray()) {
      return Memory.duplicate(object);
    }
    Object blank = twinOf(object);
    if (object instanceof WeakHashMap) {
      of(new WeakHashMap<>(), InstanceField.allOf(WeakHashMap.class)).putIntoFields(blank);
    }
    return blank;
  }

  /** A new object with the same fields. It is no constant, so it is written like any other. */
  static Object twinOf(Object object) {
    Object twin = Access.allocate(object.getClass());
    for (InstanceField field : InstanceField.allOf(object.getClass())) {
      field.copy(object, twin);
    }
    return twin;
  }

  long bits(int field) {
    return ((long[]) bits)[field];
  }

  /** This image with other objects in the places of some. It is itself if it refers to none of them. */
  Image replacing(Map<Object, Object> replacements) {
    Object[] replaced = references;
    for (int i = 0; i < references.length; i++) {
      if (replacements.containsKey(references[i])) {
        replaced = replaced == references ? references.clone() : replaced;
        replaced[i] = replacements.get(references[i]);
      }
    }
    return replaced == references ? this : new Image(fields, replaced, bits);
  }

  @SuppressWarnings("unchecked") // The image is of an object with the same declaration.
  void putInto(Object target) {
    if (target.getClass().isArray()) {
      System.arraycopy(bits != null ? bits : references, 0, target, 0, Array.getLength(target));
    } else if (target instanceof WeakHashMap) {
      Reach.refill((Map<Object, Object>) target, references);
    } else if (!(target instanceof ThreadLocal)) {
      putIntoFields(target);
    } else if (references.length == 0) {
      ((ThreadLocal<?>) target).remove();
    } else {
      ((ThreadLocal<Object>) target).set(references[0]);
    }
  }

  private void putIntoFields(Object target) {
    for (int i = 0; i < references.length; i++) {
      if (fields.get(i).width == 0) {
        fields.get(i).set(target, references[i]);
      } else {
        fields.get(i).setBits(target, bits(i));
      }
    }
  }

  /** Whether an object still holds what it did. */
  boolean shows(Object object) {
    Image now = fields.isEmpty() ? of(object) : of(object, fields);
    boolean isSame = now.references.length == references.length && Objects.deepEquals(now.bits, bits);
    for (int i = 0; isSame && i < references.length; i++) {
      isSame = now.references[i] == references[i] || !fields.isEmpty() && isCachedView(fields.get(i));
    }
    return isSame;
  }

  /** A map makes its keySet() and the like as it is first read. */
  private static boolean isCachedView(InstanceField field) {
    return Jdk.owns(field.declarer()) && Map.class.isAssignableFrom(field.declarer())
        && Collection.class.isAssignableFrom(field.type());
  }

  /** For this thread. Asking with get() would make the initial value. */
  private static boolean isSet(ThreadLocal<?> local) {
    Class<?> base = local instanceof InheritableThreadLocal ? InheritableThreadLocal.class : ThreadLocal.class;
    try {
      Object map = Access.declaredMethod(base, "getMap", Thread.class).invoke(local, Thread.currentThread());
      return map != null
          && Access.declaredMethod(map.getClass(), "getEntry", ThreadLocal.class).invoke(map, local) != null;
    } catch (Throwable e) {
      throw Access.unchecked(e);
    }
  }
}
