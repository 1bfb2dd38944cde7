package cloudpicklejx.statics;

import java.util.concurrent.Semaphore;

/**
 * One load's hold on the static state of its JVM, so that loads on several threads act as if they took turns.
 *
 * <p>A load that only looks holds it for a moment. One that gives a class or a constant its state holds
 * it to the end of the batch, by when that state is complete. Deep hooks move to another thread, so
 * this cannot be a monitor.
 */
public final class StaticsLock {
  private static final Semaphore FREE = new Semaphore(1);
  /** Stands for a thread, together with those to which its hooks move: they share its thread-local values. */
  private static final ThreadLocal<Object> CALLER = new ThreadLocal<>();

  private static volatile Object holder;

  private int holds;
  /** False while the lock belongs to an outer load, whose hook has started this one. */
  private boolean isOwner;
  private int openBatches;
  private boolean isKept;

  void lock() {
    if (CALLER.get() == null) {
      CALLER.set(new Object());
    }
    if (holds++ == 0 && holder != CALLER.get()) {
      FREE.acquireUninterruptibly();
      holder = CALLER.get();
      isOwner = true;
    }
  }

  void unlock() {
    if (--holds == 0 && isOwner) {
      isOwner = false;
      holder = null;
      FREE.release();
    }
  }

  void keepForBatch() {
    if (openBatches > 0 && !isKept) {
      isKept = true;
      lock();
    }
  }

  public void beginBatch() {
    openBatches++;
  }

  public void endBatch() {
    if (--openBatches == 0 && isKept) {
      isKept = false;
      unlock();
    }
  }
}
