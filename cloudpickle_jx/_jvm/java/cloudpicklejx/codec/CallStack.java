package cloudpicklejx.codec;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Lets hooks call one another as deeply as the heap allows.
 *
 * <p>A hook's call to its stream returns only when the object is complete, so a chain of hooks is a
 * chain of Java calls. They stay on the caller's thread while its stack lasts, as in the JDK. Then a
 * new thread goes on, with the same thread-local values, while the old one waits.
 */
public final class CallStack {
  /** How deeply hooks may nest on any thread's stack. */
  public static final int SHALLOW = 128;
  /** How many levels of hooks one successful {@link #probe} vouches for. */
  private static final int LEVELS = 24;
  private static final int PROBE_FRAMES = 2000;
  /** Address space only: memory is taken as the stack grows. */
  private static final long STACK_BYTES = 512L << 20;
  private static final long POLL_MILLISECONDS = 200;

  /** The thread that asked for the dump or the load. */
  private Thread caller;
  private int depth;
  private int safeDepth = LEVELS;
  /** The threads that wait for a later one. */
  private List<Thread> waiting;
  private volatile boolean isDeadlocked;

  public int depth() {
    return depth;
  }

  public Thread caller() {
    return waiting == null || waiting.isEmpty() ? Thread.currentThread() : caller;
  }

  /** Whether there is room for one more level. If so the caller runs it and then calls {@link #leave}. */
  public boolean enter() {
    if (isDeadlocked) {
      throw new Deadlock();
    }
    if (depth == safeDepth) {
      try {
        probe(PROBE_FRAMES, 1, 2, 3, 4, 5, 6, 7);
      } catch (StackOverflowError e) {
        return false;
      }
      safeDepth += LEVELS;
    }
    depth++;
    return true;
  }

  public void leave() {
    if (--depth == 0) {
      safeDepth = LEVELS;
    }
  }

  /** The arguments outlive the call, so that no compiler can make the frame small. */
  private static long probe(int frames, long a, long b, long c, long d, long e, long f, long g) {
    return frames == 0 ? a : ((((((probe(frames - 1, b, c, d, e, f, g, a) * a + b) * c) + d) * e) + f) * g);
  }

  /** If the caller holds one, a hook may want it, and so has to stay on this thread for as long as it can. */
  public static boolean holdsNoMonitor() {
    long[] self = {idOf(Thread.currentThread())};
    return ManagementFactory.getThreadMXBean().getThreadInfo(self, true, false)[0].getLockedMonitors().length == 0;
  }

  @SuppressWarnings("deprecation") // Thread.threadId came with JDK 19.
  private static long idOf(Thread thread) {
    return thread.getId();
  }

  /** Runs a level for which {@link #enter} found no room, or is not expected to. */
  public void continueOnNewThread(Runnable level) {
    Thread here = Thread.currentThread();
    if (waiting == null) {
      waiting = new CopyOnWriteArrayList<>();
    }
    caller = caller();
    int safeHere = safeDepth;
    safeDepth = depth + LEVELS;
    waiting.add(here);
    Successor successor = new Successor(here, level);
    try {
      successor.start();
      await(successor);
    } finally {
      waiting.remove(here);
      safeDepth = safeHere;
    }
    if (successor.failure != null) {
      throw Access.unchecked(successor.failure);
    }
  }

  private void await(Thread successor) {
    boolean interrupted = false;
    long lastWait = -1;
    while (successor.isAlive() && !isDeadlocked) {
      try {
        successor.join(POLL_MILLISECONDS);
      } catch (InterruptedException e) {
        interrupted = true;
      }
      // Waiting threads take locks of the JVM's for a moment, so only a wait that lasts counts.
      long wait = waitForOurLock(successor);
      if (wait >= 0 && wait == lastWait) {
        isDeadlocked = true;
      }
      lastWait = wait;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    if (isDeadlocked) {
      throw new Deadlock();
    }
  }

  /** If the thread waits for a lock that an earlier one holds, how many waits it has had. Otherwise -1. */
  private long waitForOurLock(Thread successor) {
    Thread.State state = successor.getState();
    if (state != Thread.State.BLOCKED && state != Thread.State.WAITING) {
      return -1;
    }
    ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(idOf(successor));
    for (Thread each : waiting) {
      if (info != null && info.getLockOwnerId() == idOf(each)) {
        return info.getBlockedCount() + info.getWaitedCount();
      }
    }
    return -1;
  }

  private static final class Successor extends Thread {
    private static final List<InstanceField> LOCALS =
        List.of(
            InstanceField.find(Thread.class, "threadLocals"),
            InstanceField.find(Thread.class, "inheritableThreadLocals"));

    private final Thread predecessor;
    private final Runnable level;
    private Throwable failure;

    Successor(Thread predecessor, Runnable level) {
      super(null, null, "cloudpickle_jx deep hooks", STACK_BYTES, false);
      this.predecessor = predecessor;
      this.level = level;
      setDaemon(true);
    }

    @Override
    public void run() {
      for (InstanceField locals : LOCALS) {
        locals.copy(predecessor, this);
      }
      try {
        level.run();
      } catch (Throwable e) {
        failure = e;
      }
      for (InstanceField locals : LOCALS) {
        if (locals.get(predecessor) == null) {
          locals.copy(this, predecessor);
        }
        // A thread that ends would otherwise free what the values hold.
        locals.set(this, null);
      }
    }
  }

  /** A lock cannot be handed to another thread, so hooks that share one need a single stack. */
  private static final class Deadlock extends RuntimeException {
    private static final long serialVersionUID = 1L;

    @Override
    public String toString() {
      return "an overflow of the stack, under hooks that all take one lock (start the JVM with a larger -Xss)";
    }
  }
}
