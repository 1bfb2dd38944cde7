package cloudpicklejx.write;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.CallStack;
import cloudpicklejx.codec.RecordWriter;
import java.util.ArrayList;
import java.util.List;

/** Starts a long chain of hooks on a large stack, since hooks that share a lock cannot change threads half-way. */
final class LongChains {
  /** A chain of transient fields would otherwise cost a thread for each of its objects. */
  private static final int MOST_TRIES = 16;

  private final CallStack calls;
  private int tries;

  LongChains(CallStack calls) {
    this.calls = calls;
  }

  /** Runs the outermost hook on a new thread if its object starts such a chain. Returns whether it has. */
  boolean runIfDeep(Object object, RecordWriter.Step hook, RecordWriter out) throws Throwable {
    if (tries >= MOST_TRIES || !startsLongChain(object)) {
      return false;
    }
    tries++;
    if (!CallStack.holdsNoMonitor()) {
      return false;
    }
    Throwable[] thrown = new Throwable[1];
    calls.continueOnNewThread(
        () -> {
          try {
            hook.run(out);
          } catch (Throwable e) {
            thrown[0] = e;
          }
        });
    if (thrown[0] != null) {
      throw thrown[0];
    }
    return true;
  }

  /** Whether fields lead from the object through very many others of its class. */
  private static boolean startsLongChain(Object start) {
    List<Object> chain = new ArrayList<>();
    for (Object link = start; link != null && chain.size() <= CallStack.SHALLOW; link = nextLink(link, chain)) {
      chain.add(link);
    }
    return chain.size() > CallStack.SHALLOW;
  }

  private static Object nextLink(Object link, List<Object> chain) {
    for (InstanceField field : InstanceField.allOf(link.getClass())) {
      Object next = field.width == 0 ? field.get(link) : null;
      if (next != null && next.getClass() == link.getClass() && chain.stream().noneMatch(each -> each == next)) {
        return next;
      }
    }
    return null;
  }
}
