package cloudpicklejx.statics;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.JPype;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Vector;

/**
 * Notices which application classes have been initialized since it last looked.
 *
 * <p>The JVM announces neither loading nor initialization. A loader's list of classes only grows, so its size shows
 * the first. For the second, each class that is not initialized yet has to be asked again. That is skipped while two of
 * the counters that HotSpot keeps for jstat stand still: one grows as an initializer starts, and the other as it ends.
 */
final class InitializedClasses {
  // Positions in the counters' memory, and in each of its entries.
  private static final int FIRST_ENTRY = 24;
  private static final int ENTRY_COUNT = 28;
  private static final int ENTRY_NAME = 4;
  private static final int ENTRY_VALUE = 16;

  /** By each loader's list of classes: how many of them have been seen. */
  private final Map<List<?>, Integer> seen = new IdentityHashMap<>();
  private List<Class<?>> uninitialized = new ArrayList<>();
  private final ByteBuffer counters = attach();
  private final int started = positionOf("sun.cls.initializedClasses");
  private final int timeSpent = positionOf("sun.cls.classInitTime.self");
  private long lastReading;
  private long readingBefore;

  /** Watches a loader and its ancestors, short of the JDK's own. */
  InitializedClasses(ClassLoader loader) {
    for (ClassLoader each = loader; each != null && each != ClassLoader.getPlatformClassLoader(); each = each.getParent()) {
      seen.put(classesOf(each), 0);
    }
  }

  List<Class<?>> takeNew() {
    // It is 0 in a JVM without counters, as under -XX:-UsePerfData.
    long reading = started < 0 || timeSpent < 0 ? 0 : counters.getLong(started) + counters.getLong(timeSpent);
    // A class is marked as initialized just after its time is counted, so each change needs a second look.
    if (reading != 0 && reading == readingBefore) {
      return List.of();
    }
    readingBefore = lastReading;
    lastReading = reading;
    for (Map.Entry<List<?>, Integer> loader : seen.entrySet()) {
      loader.setValue(noteLoaded(loader.getKey(), loader.getValue()));
    }
    List<Class<?>> found = new ArrayList<>();
    List<Class<?>> rest = new ArrayList<>();
    for (Class<?> type : uninitialized) {
      (StaticField.isInitialized(type) ? found : rest).add(type);
    }
    uninitialized = rest;
    return found;
  }

  private int noteLoaded(List<?> classes, int from) {
    // The JVM appends under this lock.
    synchronized (classes) {
      for (Object each : classes.subList(from, classes.size())) {
        Class<?> type = (Class<?>) each;
        if (!type.isSynthetic() && !Proxy.isProxyClass(type) && !JPype.owns(type)) {
          uninitialized.add(type);
        }
      }
      return classes.size();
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

  private static ByteBuffer attach() {
    try {
      Class<?> perf = Class.forName("jdk.internal.perf.Perf");
      for (Method attach : perf.getMethods()) {
        // It takes the process, 0 for this one, and in older JDKs a mode.
        if (attach.getName().equals("attach") && attach.getParameterTypes()[0] == int.class) {
          Object instance = Access.callStatic(perf.getName(), "getPerf", perf);
          Object[] arguments = attach.getParameterCount() == 1 ? new Object[] {0} : new Object[] {0, "r"};
          Object memory = Access.lookup().unreflect(attach).bindTo(instance).invokeWithArguments(arguments);
          return ((ByteBuffer) memory).order(ByteOrder.nativeOrder());
        }
      }
    } catch (Throwable e) {
      // This JVM keeps no counters.
    }
    return ByteBuffer.allocate(0);
  }

  /** Of a counter's value, or -1. */
  private int positionOf(String name) {
    if (counters.capacity() <= ENTRY_COUNT) {
      return -1;
    }
    ByteBuffer wanted = ByteBuffer.wrap((name + '\0').getBytes(StandardCharsets.US_ASCII));
    int entry = counters.getInt(FIRST_ENTRY);
    for (int left = counters.getInt(ENTRY_COUNT); left > 0; left--, entry += counters.getInt(entry)) {
      ByteBuffer text = counters.duplicate().position(entry + counters.getInt(entry + ENTRY_NAME));
      if (text.mismatch(wanted) == wanted.remaining()) {
        return entry + counters.getInt(entry + ENTRY_VALUE);
      }
    }
    return -1;
  }
}
