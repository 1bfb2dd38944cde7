package cloudpicklejx.jdk;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import java.util.concurrent.FutureTask;

/** A CompletableFuture or FutureTask that is done: its result, its exception, or that it was cancelled. */
final class FutureCodec extends BaseClassCodec {
  private final Class<?> base;
  private final InstanceField outcome;
  /** Null for a CompletableFuture, whose outcome tells its state. */
  private final InstanceField state;

  FutureCodec(Class<?> type, Class<?> base) {
    super(type, base);
    this.base = base;
    outcome = InstanceField.find(base, base == FutureTask.class ? "outcome" : "result");
    state = InstanceField.find(base, "state");
  }

  @Override
  void writeBase(Object future, RecordWriter out) throws Throwable {
    if (!(boolean) Access.declaredMethod(base, "isDone").invoke(future)) {
      throw new Refusal("the future is not done, and whatever completes it would not complete a copy");
    }
    if (state != null) {
      awaitOutcome(future);
      out.data.writeCount((int) state.bits(future));
    }
    out.writeReference(outcome.get(future));
  }

  /** A FutureTask counts as done a moment before its outcome is stored. */
  private static void awaitOutcome(Object task) throws Throwable {
    Access.declaredMethod(FutureTask.class, "awaitDone", boolean.class, long.class).invoke(task, false, 0L);
  }

  @Override
  public Object create(RecordReader in) {
    return Access.allocate(type);
  }

  @Override
  void fillBase(Object shell, RecordReader in) {
    if (state != null) {
      state.setBits(shell, in.readCount());
    }
    in.link(shell, outcome);
  }
}
