package cloudpicklejx.statics;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * One load's turns at giving state. A subject is a class, or the field of a constant, and has one turn.
 *
 * <p>A turn counts once it is finished, so the next load makes up for one that failed. One load at a time has
 * unfinished turns, and any other that needs a turn waits. That wait has an end: the first load may have
 * failed in Python, which Java does not learn, or one of its hooks may be waiting for the second.
 */
public final class Turns {
  private static final long PATIENCE_SECONDS = 10;

  /** Guards all the static fields. No code of the application's runs under it. */
  private static final Object LOCK = new Object();
  /** With the load that finished each. */
  private static final Map<Object, Turns> SERVED = new HashMap<>();
  private static final Set<Object> UNFINISHED = new HashSet<>();
  private static Turns giver;
  private static Thread giversThread;

  /** Why a load has a turn. */
  enum Reason {
    NONE,
    FIRST_STREAM,
    LEFT_UNFINISHED,
    EMPTY_FIELD
  }

  private int unfinishedCount;
  private volatile boolean isReading;

  /** Unless the answer is NONE, {@link #finish} has to follow. {@code lazy} is a field that may be filled, or null. */
  Reason begin(Object subject, boolean isEligible, StaticField lazy) {
    synchronized (LOCK) {
      Reason reason = reasonFor(subject, isEligible, lazy);
      if (reason != Reason.NONE && mustWait()) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        while (reason != Reason.NONE && mustWait() && waitUntil(deadline)) {
          reason = reasonFor(subject, isEligible, lazy);
        }
      }
      if (reason != Reason.NONE) {
        giver = this;
        giversThread = Thread.currentThread();
        UNFINISHED.add(subject);
        unfinishedCount++;
      }
      return reason;
    }
  }

  private static Reason reasonFor(Object subject, boolean isEligible, StaticField lazy) {
    if (UNFINISHED.contains(subject)) {
      return Reason.LEFT_UNFINISHED;
    }
    if (isEligible && !SERVED.containsKey(subject)) {
      return Reason.FIRST_STREAM;
    }
    return lazy != null && lazy.get() == null ? Reason.EMPTY_FIELD : Reason.NONE;
  }

  private boolean mustWait() {
    return giver != null && giver != this && giversThread != Thread.currentThread() && giversThread.isAlive();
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
      UNFINISHED.remove(subject);
      if (isServed) {
        SERVED.put(subject, this);
      }
      if (--unfinishedCount == 0 && giver == this) {
        giver = null;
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

  /** The load has failed, so nobody is to wait for it. */
  public void giveWay() {
    synchronized (LOCK) {
      giver = giver == this ? null : giver;
      LOCK.notifyAll();
    }
  }
}
