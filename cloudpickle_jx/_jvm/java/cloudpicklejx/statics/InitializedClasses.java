package cloudpicklejx.statics;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.JPype;
import cloudpicklejx.io.IntList;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Vector;

/**
 * Notices which application classes have been initialized since it last looked.
 *
 * <p>The JVM announces neither loading nor initialization. A loader's list of classes only grows, so its size shows
 * the first. For the second, each class that is not initialized yet is asked again, but only after
 * {@link InitializerClock} has moved.
 */
final class InitializedClasses {
  private final List<List<?>> lists = new ArrayList<>();
  private final IntList sizesSeen = new IntList();
  private final List<Class<?>> uninitialized = new ArrayList<>();
  private final InitializerClock clock = new InitializerClock();

  /** Watches a loader and its ancestors, short of the JDK's own. */
  InitializedClasses(ClassLoader loader) {
    for (ClassLoader each = loader;
        each != null && each != ClassLoader.getPlatformClassLoader();
        each = each.getParent()) {
      lists.add(classesOf(each));
      sizesSeen.add(0);
    }
  }

  List<Class<?>> takeNew() {
    if (!clock.mayHaveMoved()) {
      return List.of();
    }
    for (int i = 0; i < lists.size(); i++) {
      noteLoaded(i);
    }
    List<Class<?>> found = new ArrayList<>();
    for (int i = uninitialized.size() - 1; i >= 0; i--) {
      if (StaticField.isInitialized(uninitialized.get(i))) {
        found.add(uninitialized.set(i, uninitialized.get(uninitialized.size() - 1)));
        uninitialized.remove(uninitialized.size() - 1);
      }
    }
    return found;
  }

  private void noteLoaded(int loader) {
    List<?> classes = lists.get(loader);
    // The JVM appends under this lock.
    synchronized (classes) {
      for (Object each : classes.subList(sizesSeen.get(loader), classes.size())) {
        Class<?> type = (Class<?>) each;
        if (!type.isSynthetic() && !Proxy.isProxyClass(type) && !JPype.owns(type)) {
          uninitialized.add(type);
        }
      }
      sizesSeen.set(loader, classes.size());
    }
  }

  private static List<?> classesOf(ClassLoader loader) {
    for (Class<?> listType : List.of(ArrayList.class, Vector.class)) {
      try {
        return (List<?>) Access.lookup().findGetter(ClassLoader.class, "classes", listType).invoke(loader);
      } catch (NoSuchFieldException e) {
        // Older JDKs have a Vector.
      } catch (Throwable e) {
        throw Access.unchecked(e);
      }
    }
    throw new IllegalStateException("this JVM does not show which classes a loader has");
  }
}
