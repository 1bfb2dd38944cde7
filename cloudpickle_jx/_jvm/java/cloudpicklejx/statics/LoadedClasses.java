package cloudpicklejx.statics;

import cloudpicklejx.access.Access;
import cloudpicklejx.io.IntList;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Vector;
import java.util.function.Consumer;

/**
 * Notices which application classes have been initialized since it last looked.
 *
 * <p>The JVM announces neither loading nor initialization. A loader's list of classes only grows, so
 * its size shows the first. For the second, the classes that are not initialized yet are asked again.
 */
final class LoadedClasses {
  private final List<List<?>> lists = new ArrayList<>();
  private final IntList sizesSeen = new IntList();
  private final List<Class<?>> uninitialized = new ArrayList<>();

  /** Watches a loader and its ancestors, short of the JDK's own. */
  LoadedClasses(ClassLoader loader) {
    for (ClassLoader each = loader;
        each != null && each != ClassLoader.getPlatformClassLoader();
        each = each.getParent()) {
      lists.add(classesOf(each));
      sizesSeen.add(0);
    }
  }

  void forEachNewlyInitialized(Consumer<Class<?>> action) {
    for (int i = 0; i < lists.size(); i++) {
      if (lists.get(i).size() != sizesSeen.get(i)) {
        noteLoaded(i);
      }
    }
    for (int i = uninitialized.size() - 1; i >= 0; i--) {
      Class<?> type = uninitialized.get(i);
      if (StaticField.isInitialized(type)) {
        uninitialized.set(i, uninitialized.get(uninitialized.size() - 1));
        uninitialized.remove(uninitialized.size() - 1);
        action.accept(type);
      }
    }
  }

  private void noteLoaded(int loader) {
    List<?> classes = lists.get(loader);
    // The JVM appends under this lock.
    synchronized (classes) {
      for (Object each : classes.subList(sizesSeen.get(loader), classes.size())) {
        Class<?> type = (Class<?>) each;
        if (!type.isSynthetic() && !Proxy.isProxyClass(type) && !type.getName().startsWith("org.jpype.")) {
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
