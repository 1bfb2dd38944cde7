package cloudpicklejx.statics;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.JPype;
import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.io.IntList;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.Vector;
import java.util.function.Consumer;

/**
 * Notices which application classes have been initialized since it last looked.
 *
 * <p>The JVM announces neither loading nor initialization. A loader's list of classes only grows, so
 * its size shows the first. For the second, the classes that are not initialized yet are asked again.
 * Most of those have no static field that matters, which is found out once the asking has cost as much.
 */
final class LoadedClasses {
  /** Reading a class file takes about as long as this many questions. */
  private static final int LOOKS_PER_PRUNING = 4096;

  private final List<List<?>> lists = new ArrayList<>();
  private final IntList sizesSeen = new IntList();
  private final List<Class<?>> uninitialized = new ArrayList<>();
  /** Those of them whose class file has been read. */
  private final Set<Class<?>> withStatics = new HashSet<>();

  private int looks;

  /** Watches a loader and its ancestors, short of the JDK's own. */
  LoadedClasses(ClassLoader loader) {
    for (ClassLoader each = loader;
        each != null && each != ClassLoader.getPlatformClassLoader();
        each = each.getParent()) {
      lists.add(classesOf(each));
      sizesSeen.add(0);
    }
  }

  /** @param onStateless gets the classes that are watched no longer, since nothing depends on their initialization */
  void forEachNewlyInitialized(Consumer<Class<?>> action, Consumer<Class<?>> onStateless) {
    if (++looks % LOOKS_PER_PRUNING == 0) {
      prune(onStateless);
    }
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

  private void prune(Consumer<Class<?>> onStateless) {
    List<Class<?>> all = new ArrayList<>(uninitialized);
    uninitialized.clear();
    for (Class<?> type : all) {
      ClassFile file = withStatics.contains(type) ? null : ClassFile.of(type);
      if (file == null || file.hasStaticState()) {
        withStatics.add(type);
        uninitialized.add(type);
      } else {
        onStateless.accept(type);
      }
    }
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
