package cloudpicklejx.statics;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * One load's turns at giving state. A subject is a class, or the field of a constant, and has one turn.
 *
 * <p>A turn counts once it is finished, so the next load makes up for one that failed. One thread at a time has
 * unfinished turns, and any other that needs a turn waits. That wait has an end, since a hook of the first load
 * may be waiting for the second.
 */
public final class Turns {
  private static final long PATIENCE_SECONDS = 10;

  /** Guards the static fields, and each load's thread. No code of the application's runs under it. */
  private static final Object LOCK = new Object();
  /** These two give the load whose turn it was, or is. */
  private static final Map<Object, Turns> SERVED = new HashMap<>();
  private static final Map<Object, Turns> UNFINISHED = new HashMap<>();

  /** Why a load has a turn. */
  enum Reason {
    NONE,
    FIRST_STREAM,
    LEFT_UNFINISHED,
    EMPTY_FIELD
  }

  /** Null once nobody is to wait for this load. */
  private Thread thread;
  private boolean hasFailed;
  private volatile boolean isReading;

  /** Unless the answer is NONE, {@link #finish} has to follow. {@code lazy} is a field that may be filled, or null. */
  Reason begin(Object subject, boolean isEligible, StaticField lazy) {
    synchronized (LOCK) {
      long deadline = 0;
      for (Reason reason; (reason = reasonFor(subject, isEligible, lazy)) != Reason.NONE; ) {
        Turns ahead = loadAhead();
        if (ahead == null) {
          thread = Thread.currentThread();
          UNFINISHED.put(subject, this);
          return reason;
        }
        deadline = deadline != 0 ? deadline : System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        if (!waitUntil(deadline)) {
          ahead.thread = null;
        }
      }
      return Reason.NONE;
    }
  }

  private static Reason reasonFor(Object subject, boolean isEligible, StaticField lazy) {
    Turns owner = UNFINISHED.get(subject);
    // A load that a hook has started leaves the turn to the one that it is nested in.
    if (owner != null && owner.thread != Thread.currentThread()) {
      return Reason.LEFT_UNFINISHED;
    }
    if (owner == null && isEligible && !SERVED.containsKey(subject)) {
      return Reason.FIRST_STREAM;
    }
    return lazy != null && lazy.get() == null ? Reason.EMPTY_FIELD : Reason.NONE;
  }

  private Turns loadAhead() {
    for (Turns other : UNFINISHED.values()) {
      if (other != this && other.thread != null && other.thread != Thread.currentThread()) {
        return other;
      }
    }
    return null;
  }

  /** False if there is no time left. */
  private static boolean waitUntil(long deadline) {
    long left = deadline - System.nanoTime();
    try {
      TimeUnit.NANOSECONDS.timedWait(LOCK, left);
    } catch (InterruptedException e) {
      throw new IllegalStateException("the thread was interrupted while it waited for another's load", e);
    }
    return left > 0;
  }

  void finish(Object subject, boolean isServed) {
    synchronized (LOCK) {
      if (!hasFailed && UNFINISHED.remove(subject, this) && isServed) {
        SERVED.put(subject, this);
      }
      LOCK.notifyAll();
    }
  }

  /** Takes a class's turn where there is no state to give, or shares one that a load is still making use of. */
  boolean takeOrShare(Class<?> type) {
    synchronized (LOCK) {
      Turns earlier = SERVED.putIfAbsent(type, this);
      return earlier == null || earlier.isReading;
    }
  }

  public void beginBatch() {
    isReading = true;
  }

  public void endBatch() {
    isReading = false;
  }

  public boolean isAnyUnfinished() {
    synchronized (LOCK) {
      return UNFINISHED.containsValue(this);
    }
  }

  /** The load will not finish its turns, so they go to the next that needs them. */
  public void fail() {
    synchronized (LOCK) {
      hasFailed = true;
      thread = null;
      LOCK.notifyAll();
    }
  }
}
