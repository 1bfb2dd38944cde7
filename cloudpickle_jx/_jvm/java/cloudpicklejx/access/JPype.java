package cloudpicklejx.access;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

/** The only user of the names and private fields of JPype's Java classes. See also internals.py. */
public final class JPype {
  private JPype() {}

  public static boolean owns(Class<?> type) {
    return type.getName().startsWith("org.jpype.");
  }

  /** The address of the C++ record behind the handler of a Python object's proxy, or 0 if it is hidden. */
  public static long recordOf(Object handler) {
    try {
      return Access.getBits(handler, Access.offset(handler.getClass().getDeclaredField("instance")), Long.BYTES);
    } catch (NoSuchFieldException e) {
      return 0;
    }
  }

  /** What JPype's loader has added to the class path that the JVM started with. */
  public static List<URL> addedClassPath(ClassLoader loader) {
    if (loader instanceof URLClassLoader) {
      return List.of(((URLClassLoader) loader).getURLs());
    }
    // Before 1.5.2 it keeps a loader for each addition, and a class path that is not ASCII in its parent.
    ClassLoader parent = loader.getParent();
    List<URL> urls = new ArrayList<>(owns(parent.getClass()) ? addedClassPath(parent) : List.of());
    for (Object each : ((List<?>) InstanceField.find(loader.getClass(), "loaders").get(loader)).toArray()) {
      urls.addAll(addedClassPath((ClassLoader) each));
    }
    return urls;
  }
}
