package sweep;

import java.io.*;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.SocketPermission;
import java.security.Permission;
import java.util.List;
import java.util.concurrent.*;

/**
 * Makes and uses a library's objects where random calls can do no harm: on a thread that is stopped if it runs long,
 * and that may not change files, start programs, use the network or end the process. That takes JDK 17.
 */
@SuppressWarnings({"removal", "deprecation"})
public final class Sandbox {
  private static final ThreadGroup RESTRICTED = new ThreadGroup("sandbox");
  /** Asking for it takes memory, which a random call may have filled. */
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  /** In processor time, so that a busy machine picks the same objects. */
  private static final long MOST_NANOSECONDS = 1_000_000_000;

  static {
    System.setIn(InputStream.nullInputStream());
    System.setOut(new PrintStream(OutputStream.nullOutputStream()));
    System.setErr(System.out);
    System.setSecurityManager(new SecurityManager() {
      @Override
      public void checkPermission(Permission asked) {
        boolean changesFile = asked instanceof FilePermission && !List.of("read", "readlink").contains(asked.getActions());
        boolean isHarmful = changesFile || asked instanceof SocketPermission || asked.getName().startsWith("exitVM");
        if (isHarmful && RESTRICTED.parentOf(Thread.currentThread().getThreadGroup())) {
          throw new SecurityException();
        }
      }
    });
  }

  private Sandbox() {}

  /** An object that has been used a little, and the elements that it may hold. Null if the seed makes none. */
  public static Object[] make(Api api, long seed) throws InterruptedException {
    return run(() -> {
      Caller caller = new Caller(api, seed, null);
      Object object = caller.makeAny();
      caller.exercise(object, 12);
      return new Object[] {object, caller.elements};
    });
  }

  /** What the result of {@link #make}, or a copy of it, answers to more calls. Null if they do not end. */
  @SuppressWarnings("unchecked")
  public static String answers(Api api, long seed, Object[] made) throws InterruptedException {
    return run(() -> new Caller(api, ~seed, (List<Object>) made[1]).exercise(made[0], 40));
  }

  public static String classOf(Object[] made) {
    return made[0].getClass().getName();
  }

  private static <T> T run(Callable<T> calls) throws InterruptedException {
    FutureTask<T> result = new FutureTask<>(calls);
    Thread thread = new Thread(RESTRICTED, result);
    thread.setDaemon(true);
    thread.start();
    do {
      thread.join(50);
    } while (isWorking(thread) && THREADS.getThreadCpuTime(thread.getId()) < MOST_NANOSECONDS);
    for (; thread.isAlive(); thread.join(10)) {
      thread.stop();
    }
    try {
      return result.isDone() ? result.get() : null;
    } catch (ExecutionException e) {
      return null;
    }
  }

  /** One that waits does so for ever, as on an empty queue, since no other thread has its object. */
  private static boolean isWorking(Thread thread) {
    return thread.getState() == Thread.State.RUNNABLE || thread.getState() == Thread.State.BLOCKED;
  }
}
