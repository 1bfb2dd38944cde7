package cloudpicklejx.staticcodecs;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.Classes;
import cloudpicklejx.catalog.Codecs;
import cloudpicklejx.jdk.Chooser;
import cloudpicklejx.jdk.RefusedCodec;
import cloudpicklejx.statics.Elements;
import cloudpicklejx.statics.StaticObjects;
import cloudpicklejx.statics.Values;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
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
          // The garbage collector owns the fields of references, and threads the state of locks.
          if (Values.isScalar(type) || Values.of(type).isJdkValue || Proxy.isProxyClass(type) || type == Object.class
              || type == StaticState.class
              || Reference.class.isAssignableFrom(type) || ReferenceQueue.class.isAssignableFrom(type)
              || Thread.class.isAssignableFrom(type) || ClassLoader.class.isAssignableFrom(type)
              || type.getName().startsWith("java.util.concurrent.locks.") || type.getName().startsWith("java.security.")) {
            return false;
          }
          // No stream holds a map's nodes and the like by themselves.
          Class<?> top = Classes.topLevel(type);
          boolean isStorage = top != type && (Elements.isContainer(top) || top.isAssignableFrom(LongAdder.class));
          return !Jdk.owns(type) || type.isArray()
              || (isRefused(type) ? isStorage : !Chooser.usualOf(Codecs.of(type)).isValue());
        }
      };

  private Reach() {}

  public static boolean isData(Object object) {
    return object != null && IS_DATA.get(object.getClass());
  }

  static boolean isRefused(Class<?> type) {
    return Chooser.usualOf(Codecs.of(type)) instanceof RefusedCodec;
  }

  /** By object: the {@link Images} of the data that the roots lead to, through the objects that pass the test. */
  static Map<Object, Object> images(Collection<Object> roots, Predicate<Object> enters) {
    Map<Object, Object> images = new IdentityHashMap<>();
    List<Object> work = new ArrayList<>(roots);
    while (!work.isEmpty()) {
      Object object = work.remove(work.size() - 1);
      if (isData(object) && !images.containsKey(object) && enters.test(object)) {
        images.put(object, Images.of(object));
        Collections.addAll(work, Images.referencesIn(images.get(object)));
      }
    }
    return images;
  }

  /** Wherever this list of loaded objects, or their parts, refer to a key of the map, has them refer to its value. */
  static void repoint(List<Object> loaded, Map<Object, Object> replacements) {
    StaticObjects known = new StaticObjects();
    Map<Object, Object> images =
        images(loaded, each -> (each instanceof Object[] || !each.getClass().isArray()) && !known.includes(each));
    List<Object> tables = tablesWithKeys(images.keySet(), replacements);
    images.forEach((object, image) -> {
      Object replaced = Images.replacing(image, replacements);
      if (replaced != image) {
        Images.putInto(replaced, object);
      }
    });
    tables.forEach(Reach::rehash);
    loaded.replaceAll(object -> replacements.getOrDefault(object, object));
  }

  /** The JDK's maps among these objects that have a key which is to be replaced, and may then hash differently. */
  static List<Object> tablesWithKeys(Collection<Object> objects, Map<Object, Object> replacements) {
    List<Object> tables = new ArrayList<>(objects);
    tables.removeIf(each -> !(each instanceof Map) || !Elements.areReadable(each)
        || Values.of(each.getClass()).isReadOnlyCollection
        || ((Map<?, ?>) each).keySet().stream().noneMatch(replacements::containsKey));
    return tables;
  }

  static void rehash(Object table) {
    Images.refill(table, Elements.of(table));
  }
}
