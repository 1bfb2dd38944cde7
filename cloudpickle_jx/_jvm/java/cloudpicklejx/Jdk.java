package cloudpicklejx;

/** The JDK that this process runs on. */
public final class Jdk {
  public static final int VERSION = Runtime.version().feature();

  private Jdk() {}

  /** Whether the class is one of the JDK's, and not of the application's or a library's. */
  public static boolean owns(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }
}
