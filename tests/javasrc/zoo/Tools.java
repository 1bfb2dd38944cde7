package zoo;

/** What tests need to ask of a JVM. */
public final class Tools {
  private Tools() {}

  public static boolean same(Object left, Object right) { return left == right; }

  /** Hangs a forked JVM, and kills one that has lost its SIGSEGV handler. */
  public static int exercise() {
    System.gc();
    int caught = 0;
    for (int i = 0; i < 3; i++) {
      try {
        caught += nothing().hashCode();
      } catch (NullPointerException e) {
        caught++;
      }
    }
    return caught;
  }

  public static Object nothing() { return null; }

  public static void dereference() { nothing().hashCode(); }

  /** Starts a thread that is no daemon and never ends. */
  public static void linger() {
    Thread thread = new Thread(() -> {
      while (true) java.util.concurrent.locks.LockSupport.park();
    });
    thread.setDaemon(false);
    thread.start();
  }

  public static long usedHeap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  /** Small arrays, each with its number at its end. */
  public static byte[][] blocks(int count, int size) {
    byte[][] blocks = new byte[count][size];
    for (int i = 0; i < count; i++) blocks[i][size - 1] = (byte) i;
    return blocks;
  }
}
