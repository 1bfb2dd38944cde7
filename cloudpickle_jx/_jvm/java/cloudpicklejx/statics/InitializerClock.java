package cloudpicklejx.statics;

import cloudpicklejx.access.Access;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/**
 * Tells at almost no cost whether any class has been initialized lately.
 *
 * <p>It reads two of the counters that HotSpot keeps for jstat: one grows as an initializer starts, and the other as
 * it ends. A JVM that has none, as under -XX:-UsePerfData, always gets the answer yes.
 */
final class InitializerClock {
  // Positions in the counters' memory, and in each of its entries.
  private static final int FIRST_ENTRY = 24;
  private static final int ENTRY_COUNT = 28;
  private static final int ENTRY_NAME = 4;
  private static final int ENTRY_VALUE = 16;

  private final ByteBuffer counters = attach();
  private final int started = positionOf("sun.cls.initializedClasses");
  private final int timeSpent = positionOf("sun.cls.classInitTime.self");
  private long lastReading = -1;
  private boolean hadMoved;

  /** Since the last call. It says yes once more than needed, as a class is marked just after its time is counted. */
  boolean mayHaveMoved() {
    if (started < 0 || timeSpent < 0) {
      return true;
    }
    long reading = counters.getLong(started) + counters.getLong(timeSpent);
    boolean answer = hadMoved || reading != lastReading || reading == 0;
    hadMoved = reading != lastReading;
    lastReading = reading;
    return answer;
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
