package cloudpicklejx.staticcodecs;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.Classes;
import cloudpicklejx.catalog.Codecs;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.jdk.Chooser;
import cloudpicklejx.jdk.RefusedCodec;
import cloudpicklejx.statics.Elements;
import cloudpicklejx.statics.StaticObjects;
import cloudpicklejx.statics.Values;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;

/** Walks objects by their fields, with no hook run, as far as they are data and not parts of the process. */
public final class Reach {
  private static final ClassValue<Boolean> IS_DATA =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          if (type.isArray() || Enum.class.isAssignableFrom(type)) {
            return type.isArray() || !Jdk.owns(type);
          }
          // The garbage collector owns the fields of references, and threads the state of locks.
          if (Values.isScalar(type) || Values.of(type).isJdkValue || Proxy.isProxyClass(type) || type == Object.class
              || Reference.class.isAssignableFrom(type) || ReferenceQueue.class.isAssignableFrom(type)
              || type.getName().startsWith("java.util.concurrent.locks.")
              || type.getName().startsWith("java.security.")) {
            return false;
          }
          Codec codec = Chooser.usualOf(Codecs.of(type));
          if (!Jdk.owns(type)) {
            return !Thread.class.isAssignableFrom(type) && !ClassLoader.class.isAssignableFrom(type);
          }
          return codec instanceof RefusedCodec ? isStorage(type) : !codec.isValue();
        }
      };

  private Reach() {}

  public static boolean isData(Object object) {
    return object != null && IS_DATA.get(object.getClass());
  }

  /** A map's nodes and the like, which no stream holds by themselves. */
  private static boolean isStorage(Class<?> type) {
    Class<?> owner = Classes.topLevel(type);
    return owner != type && (Elements.isContainer(owner) || owner.isAssignableFrom(LongAdder.class));
  }

  /** By object: the images of the data that the roots lead to, through the objects that {@code enters} accepts. */
  static Map<Object, Image> images(Collection<Object> roots, Predicate<Object> enters) {
    Map<Object, Image> images = new IdentityHashMap<>();
    List<Object> work = new ArrayList<>(roots);
    while (!work.isEmpty()) {
      Object object = work.remove(work.size() - 1);
      if (isData(object) && !images.containsKey(object) && enters.test(object)) {
        Image image = Image.of(object);
        images.put(object, image);
        work.addAll(Arrays.asList(image.references));
      }
    }
    return images;
  }

  /** Wherever these loaded objects, or their parts, refer to a key of the map, has them refer to its value. */
  static void repoint(Collection<Object> loaded, Map<Object, Object> replacements) {
    StaticObjects known = new StaticObjects();
    Map<Object, Image> images =
        images(loaded, object -> replacements.containsKey(object)
            || !holdsOnlyNumbers(object) && !known.includes(object));
    List<Object> tables = tablesWithKeys(images.keySet(), replacements);
    images.forEach((object, image) -> {
      Image replaced = image.replacing(replacements);
      if (replaced != image) {
        replaced.putInto(object);
      }
    });
    tables.forEach(Reach::rehash);
  }

  private static boolean holdsOnlyNumbers(Object object) {
    return object.getClass().isArray() && !(object instanceof Object[]);
  }

  /** The JDK's maps among these objects that have a key which is to be replaced, and may then hash differently. */
  static List<Object> tablesWithKeys(Collection<Object> objects, Map<Object, Object> replacements) {
    List<Object> tables = new ArrayList<>();
    for (Object object : objects) {
      if (object instanceof Map && Elements.areReadable(object) && !Values.of(object.getClass()).isReadOnlyCollection
          && ((Map<?, ?>) object).keySet().stream().anyMatch(replacements::containsKey)) {
        tables.add(object);
      }
    }
    return tables;
  }

  @SuppressWarnings("unchecked") // It gets its own entries back.
  static void rehash(Object table) {
    refill((Map<Object, Object>) table, Elements.of(table));
  }

  static void refill(Map<Object, Object> map, Object[] items) {
    map.clear();
    for (int i = 0; i < items.length; i += 2) {
      map.put(items[i], items[i + 1]);
    }
  }
}
