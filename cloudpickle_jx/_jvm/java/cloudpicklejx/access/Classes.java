package cloudpicklejx.access;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.Refusal;
import java.io.File;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Finds classes by name, the way JPype's JClass does. */
public final class Classes {
  private final ClassLoader loader;
  private final Map<String, Class<?>> found = new ConcurrentHashMap<>();

  /** The loader is JPype's, which also sees what addClassPath added after the start. */
  public Classes(ClassLoader loader) {
    this.loader = loader;
    found.put("void", void.class);
    for (Class<?> primitive : Primitives.TYPES) {
      found.put(primitive.getName(), primitive);
    }
  }

  public static boolean isLambda(Class<?> type) {
    return type.isSynthetic() && type.getName().contains("$$Lambda");
  }

  /** The class that this one is nested in, at any depth, or else itself. */
  public static Class<?> topLevel(Class<?> type) {
    try {
      return type.getEnclosingClass() == null ? type : topLevel(type.getEnclosingClass());
    } catch (LinkageError e) {
      // Obfuscators leave nested classes whose outer class is gone.
      return type;
    }
  }

  /** The name that {@link #loaderNamed} turns into the loader with the same job in any JVM. */
  public static String nameOfLoader(ClassLoader loader) {
    for (String name : List.of("system", "jpype", "application", "platform")) {
      if (loaderNamed(name) == loader) {
        return name;
      }
    }
    throw new Refusal("a java.lang.ClassLoader that the program made itself belongs to its JVM");
  }

  public static ClassLoader loaderNamed(String name) {
    ClassLoader system = ClassLoader.getSystemClassLoader();
    switch (name) {
      case "system": return system;
      case "jpype": return Classes.class.getClassLoader().getParent();
      // Where JPype has made its own the system loader, the class path belongs to that one's parent.
      case "application": return JPype.owns(system.getClass()) ? system.getParent() : system;
      default: return ClassLoader.getPlatformClassLoader();
    }
  }

  public ClassLoader loader() {
    return loader;
  }

  /** The class that a stream means by this name. */
  public Class<?> find(String storedName) {
    String name = Migration.presentName(storedName);
    Class<?> known = found.get(name);
    Class<?> type = known != null ? known : lookUp(name);
    if (type == null) {
      throw isInJdkPackage(name)
          ? LoadFailure.ofJdk("this JDK has no class " + name)
          : new LoadFailure("Java class " + name + " is not on the class path");
    }
    if (known == null) {
      found.put(name, type);
    }
    return type;
  }

  /** Null if no class has this name today. */
  public static Class<?> lookUp(String name) {
    try {
      // The helper's loader asks JPype's first. Its own exceptions travel as causes.
      return Class.forName(name, false, Classes.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      return null;
    }
  }

  public boolean has(String name) {
    try {
      return find(name) != null;
    } catch (LoadFailure e) {
      return false;
    }
  }

  private static boolean isInJdkPackage(String className) {
    String packageName = className.substring(0, Math.max(0, className.lastIndexOf('.')));
    for (Module module : ModuleLayer.boot().modules()) {
      if (module.getPackages().contains(packageName)) {
        return module.getName().startsWith("java.") || module.getName().startsWith("jdk.");
      }
    }
    return false;
  }

  /** Those of the space-separated names that cannot be found, and that a jar could supply. */
  public String missing(String names) {
    List<String> missing = new ArrayList<>();
    for (String name : names.isEmpty() ? new String[0] : names.split(" ")) {
      if (!has(name) && !isInJdkPackage(name)) {
        missing.add(name);
      }
    }
    return String.join(", ", missing);
  }

  /** The name that {@link #find} turns back into this class. */
  public String nameOf(Class<?> type) {
    try {
      if (find(type.getName()) == type) {
        return type.getName();
      }
    } catch (LoadFailure e) {
      // Falls through to the refusal.
    }
    if (!Migration.presentName(type.getName()).equals(type.getName())) {
      throw new Refusal("migrate has made " + type.getName() + " a former name, so it would load as another class");
    }
    throw new Refusal(
        "class " + type.getName() + " is generated or comes from a class loader of its own, so it"
            + " cannot be found again by name (jpype.addClassPath makes a jar findable)");
  }

  /** Changes whenever {@link #classPath} does. */
  public int classPathVersion() {
    return JPype.addedClassPath(loader).size();
  }

  public String[] classPath() throws URISyntaxException {
    List<String> entries = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path", "").split(File.pathSeparator)) {
      entries.add(new File(entry).getAbsolutePath());
    }
    for (URL url : JPype.addedClassPath(loader)) {
      // File would reject the URL of a Windows network share.
      entries.add(Path.of(url.toURI()).toString());
    }
    return entries.toArray(new String[0]);
  }

  /** The same list as RuntimeMXBean's, without the cost of starting the management classes. */
  public static String[] jvmArguments() {
    Object arguments = Access.callStatic("jdk.internal.misc.VM", "getRuntimeArguments", String[].class);
    return arguments == null ? new String[0] : (String[]) arguments;
  }
}
