package cloudpicklejx.copy;

import cloudpicklejx.Refusal;
import cloudpicklejx.copy.Plan.Kind;
import cloudpicklejx.io.IntList;
import cloudpicklejx.jdk.ThreadLocalCodec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * What each object of a graph holds at one moment. Its twins are shallow, so they refer to the originals.
 *
 * <p>No object is replaced by a restore, so none changes its identity hash, and no table needs mending.
 */
public final class SavedGraph extends Walk {
  /** By position: that of the holder through which the object was first met. */
  private final IntList holders = new IntList();
  /** The objects below this position are those that the user wants left alone. */
  private final int first;
  /** A ThreadLocal's value lies in its thread. Each of these gives one back, to the thread that restores. */
  private final List<Runnable> threadLocals = new ArrayList<>();

  SavedGraph(Plans plans, Object[] shared) {
    super(plans);
    table = new Twins(0);
    holders.add(0);
    save(shared);
    first = table.end;
    threadLocals.clear();
  }

  SavedGraph saving(Object root) {
    if (table.find(root) != 0) {
      throw Plans.rootIsShared();
    }
    save(root);
    checkComplete();
    return this;
  }

  List<Object> objects() {
    return Arrays.asList(table.originals).subList(1, table.end);
  }

  private void save(Object... roots) {
    int position = table.end;
    for (Object root : roots) {
      meet(root, 0);
    }
    for (; position < table.end; position++) {
      Plan plan = table.plans[position];
      Object saved = table.twins[position];
      for (int slot = 0, count = plan.slotCount(saved); slot < count; slot++) {
        meet(plan.get(saved, slot), position);
      }
      if (saved instanceof ThreadLocal) {
        saveValue((ThreadLocal<?>) table.originals[position], position);
      }
    }
  }

  private <T> void saveValue(ThreadLocal<T> local, int position) {
    boolean isSet = ThreadLocalCodec.isSet(local);
    T value = isSet ? local.get() : null;
    meet(value, position);
    threadLocals.add(isSet ? () -> local.set(value) : local::remove);
  }

  public void restore() {
    for (int position = first; position < table.end; position++) {
      if (table.twins[position] != null) {
        table.plans[position].overwrite(table.originals[position], table.twins[position]);
      }
    }
    threadLocals.forEach(Runnable::run);
  }

  private void meet(Object object, int holder) {
    Plan usual = object == null ? Plan.SHARED : plans.of(object.getClass());
    if (usual.kind == Kind.SHARED) {
      return;
    }
    int hash = System.identityHashCode(object);
    if (table.find(object, hash) == 0) {
      Plan plan = holder == 0 ? planForAsked(object, usual) : planFor(object, usual);
      table.addMissed(object, hash, plan.isCopiedHere() ? plan.shallowCopyOf(object) : null, plan);
      holders.add(holder);
    }
  }

  private void checkComplete() {
    for (int position = first; position < table.end; position++) {
      Plan plan = table.plans[position];
      if (plan.kind == Kind.REFUSED || plan.kind == Kind.REMADE) {
        List<Object> chain = new ArrayList<>();
        for (int each = position; each != 0; each = holders.get(each)) {
          chain.add(table.originals[each]);
        }
        Collections.reverse(chain);
        String reason = plan.reason != null ? plan.reason : "part of its state is not in its fields";
        throw new Blocked(new Refusal(reason + ", so a snapshot could not put it back"), chain);
      }
    }
  }
}
