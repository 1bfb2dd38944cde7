package cloudpicklejx.copy;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.IdentityHashes;
import cloudpicklejx.codec.Suspects;
import cloudpicklejx.copy.Plan.Kind;
import cloudpicklejx.io.IntList;
import cloudpicklejx.jdk.ProxyCodec;
import cloudpicklejx.write.External;
import cloudpicklejx.write.Externals;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * One call of deepcopy, or of a copier. It copies every field, and runs no hook.
 *
 * <p>An object for which that will not do is left null in its holders until its twin exists. Python
 * makes some of those twins, and {@link Detours} the others.
 */
public final class DeepCopy extends Walk {
  /** What {@link #copy} gave for the first root. */
  public Object firstTwin;

  final Hashes hashes = new Hashes(this);
  /** The objects whose references have yet to be copied. Taking the latest first finds it in the processor's cache. */
  private final IntList unwalked = new IntList();
  /** These are made at the first need, which most copies never have. */
  private Holders holders;
  private Detours detours;
  private IntList forPython;
  private IntList incomplete;
  private IntList guarded;
  private IntList maybeTorn;
  private BitSet awaited;

  private DeepCopy(Plans plans) {
    super(plans);
  }

  /**
   * Not a constructor, since JPype hangs if memory runs out in one.
   *
   * @param isAsked whether the root is the very object that the user has asked to copy
   */
  public static DeepCopy of(Plans plans, Object root, boolean isAsked) {
    DeepCopy copy = new DeepCopy(plans);
    Plan plan = root == null ? Plan.SHARED : plans.of(root.getClass());
    copy.table = new Twins(plan.expectedSize);
    copy.firstTwin = copy.copy(root, plan, isAsked);
    plan.expect(copy.table.end + 1);
    return copy;
  }

  /** The root's twin, or null if Python has to call {@link #takeForPython} and {@link #finish} first. */
  public Object copy(Object root) {
    return root == null ? null : copy(root, plans.of(root.getClass()), false);
  }

  private Object copy(Object root, Plan plan, boolean isAsked) {
    if (plan.kind == Kind.SHARED) {
      return root;
    }
    try {
      int first = table.end;
      int hash = System.identityHashCode(root);
      int position = table.find(root, hash);
      if (position == 0) {
        position = add(root, hash, isAsked ? planForAsked(root, plan) : planFor(root, plan));
      }
      walk();
      do {
        if (detours != null) {
          detours.begin(position);
        }
      } while (hashes.mend(first));
      hashes.noteRoot(position);
      boolean isDone =
          isEmpty(forPython) && isEmpty(incomplete) && (detours == null || !detours.hasUnfinishedFrom(first))
              && !hashes.hasUnchecked();
      // JPype would hand Python's own object back as another.
      return isDone && !isFromPython(position) ? table.twins[position] : null;
    } catch (OutOfMemoryError e) {
      // JPype needs some memory to tell Python.
      table = null;
      holders = null;
      detours = null;
      throw e;
    }
  }

  private boolean isFromPython(int position) {
    return table.plans[position].kind == Kind.PYTHON;
  }

  private static boolean isEmpty(IntList list) {
    return list == null || list.size() == 0;
  }

  /** Copies the references of all the objects that have been met. */
  void walk() {
    walkUnguarded();
    // One monitor at a time, since taking a second could deadlock with the application's threads.
    while (!isEmpty(guarded)) {
      int position = guarded.pop();
      Object original = table.originals[position];
      synchronized (Threads.monitorOf(original)) {
        table.plans[position].copyPrimitives(original, table.twins[position]);
        copyFields(original, table.twins[position], table.plans[position]);
        walkUnguarded();
      }
    }
    while (!isEmpty(maybeTorn)) {
      int position = maybeTorn.pop();
      if (Threads.isTorn(table.originals[position], table.twins[position])) {
        detours().add(position, false);
      }
    }
  }

  private void walkUnguarded() {
    while (unwalked.size() > 0) {
      int position = unwalked.pop();
      Plan plan = table.plans[position];
      if (plan.kind == Kind.FIELDS) {
        copyFields(table.originals[position], table.twins[position], plan);
      } else {
        copyElements((Object[]) table.originals[position], (Object[]) table.twins[position]);
      }
    }
  }

  private void copyFields(Object original, Object twin, Plan plan) {
    long[] offsets = plan.offsets;
    for (int slot = 0; slot < offsets.length; slot++) {
      Object held = Access.getReference(original, offsets[slot]);
      if (held != null) {
        Plan usual = plans.of(held.getClass());
        Object heldTwin = usual.kind == Kind.SHARED ? held : twinOf(held, usual);
        if (hasTwinsFromElsewhere()) {
          plan.set(twin, slot, heldTwin);
        } else {
          Access.putReference(twin, offsets[slot], heldTwin);
        }
      }
    }
  }

  private void copyElements(Object[] original, Object[] twin) {
    for (int i = 0; i < original.length; i++) {
      Object held = original[i];
      if (held != null) {
        Plan usual = plans.of(held.getClass());
        twin[i] = usual.kind == Kind.SHARED ? held : twinOf(held, usual);
      }
    }
  }

  private Object twinOf(Object original, Plan usual) {
    int hash = System.identityHashCode(original);
    int position = table.find(original, hash);
    if (position == 0) {
      position = add(original, hash, planFor(original, usual));
    }
    return table.twins[position];
  }

  /** The position of an object that a hook has written, or 0 if its class is shared. */
  int meet(Object original) {
    Plan usual = plans.of(original.getClass());
    if (usual.kind != Kind.SHARED) {
      twinOf(original, usual);
    }
    return table.find(original);
  }

  private int add(Object original, int hash, Plan plan) {
    if (!plan.isCopiedHere()) {
      return addOdd(original, hash, plan);
    }
    Object twin = plan.shellOf(original);
    if (plan.takesHash) {
      IdentityHashes.giveAtBirth(twin, hashes.salted(hash));
    }
    int position = table.addMissed(original, hash, twin, plan);
    if (plan.isGuarded) {
      guarded = append(guarded, position);
    } else if (plan.offsets.length > 0 || plan.kind == Kind.REFERENCE_ARRAY) {
      unwalked.add(position);
    }
    if (plan.needsAttention) {
      attendTo(position, original, plan);
    }
    return position;
  }

  private void attendTo(int position, Object original, Plan plan) {
    if (plan.hashRole != HashRole.NONE) {
      hashes.note(position);
    }
    if (plan.oddities.mayOwnHandle(original, plan)) {
      detours().add(position, true);
    } else if (plan.mayBeTorn) {
      maybeTorn = append(maybeTorn, position);
    }
    if (plan.leftOut != null) {
      incomplete = append(incomplete, position);
    }
  }

  private int addOdd(Object original, int hash, Plan plan) {
    int position = table.addMissed(original, hash, plan.kind == Kind.SHARED ? original : null, plan);
    if (plan.kind == Kind.PYTHON) {
      forPython = append(forPython, position);
      awaited().set(position);
    } else if (plan.kind != Kind.SHARED) {
      detours().add(position, false);
      incomplete = plan.leftOut == null ? incomplete : append(incomplete, position);
    }
    return position;
  }

  private static IntList append(IntList list, int position) {
    IntList made = list != null ? list : new IntList();
    made.add(position);
    return made;
  }

  private BitSet awaited() {
    if (awaited == null) {
      awaited = new BitSet();
    }
    return awaited;
  }

  Detours detours() {
    if (detours == null) {
      detours = new Detours(this);
    }
    return detours;
  }

  Holders holders() {
    if (holders == null) {
      holders = new Holders(table);
    }
    holders.catchUp();
    return holders;
  }

  boolean hasTwinsFromElsewhere() {
    return awaited != null || detours != null;
  }

  /** Whether its twin is made by a hook or by Python, and so has a hash of its own. */
  boolean isMadeElsewhere(int position) {
    return isFromPython(position) || detours != null && detours.covers(position);
  }

  boolean hasFailed(int position) {
    return detours != null && detours.hasFailed(position);
  }

  /** Whether Python has yet to make its twin. */
  boolean awaits(int position) {
    return awaited != null && awaited.get(position);
  }

  /** Makes this the object's twin, wherever the copy refers to it. */
  public void supply(int position, Object twin) {
    Object earlier = table.twins[position];
    table.twins[position] = twin;
    if (awaited != null) {
      awaited.clear(position);
    }
    Holders all = holders();
    for (int link = all.firstLinkTo(position); link != 0; link = all.next(link)) {
      Plan plan = table.plans[all.holder(link)];
      Object holder = detours == null ? table.twins[all.holder(link)] : detours.twinByFields(all.holder(link));
      if (all.slot(link) != Holders.WRITTEN && plan.get(holder, all.slot(link)) == earlier) {
        plan.set(holder, all.slot(link), twin);
      }
    }
  }

  /** Obeys an entry of deepcopy's memo, unless the object has been met already. */
  public void prescribe(Object original, Object twin) {
    int hash = System.identityHashCode(original);
    if (original != null && table.find(original, hash) == 0) {
      int position = table.addMissed(original, hash, twin, twin == original ? Plan.SHARED : Plan.PYTHON);
      awaited().clear(position);
    }
  }

  /** The callbacks, and the objects with a reducer, that have been met since the last call. */
  public External[] takeForPython() {
    External[] taken = new External[isEmpty(forPython) ? 0 : forPython.size()];
    for (int i = 0; i < taken.length; i++) {
      Object object = table.originals[forPython.get(i)];
      int reducer = ProxyCodec.isPythonObject(object) ? -1 : Externals.findReducer(plans.reduced, object.getClass());
      taken[i] = new External(forPython.get(i), object, null, reducer);
    }
    forPython = null;
    return taken;
  }

  public int positionOf(Object root) {
    return table.find(root);
  }

  /** Runs the reading hooks from this position on, as far as the parts exist. Returns the root's twin, or null. */
  public Object finish(int first, Object root) {
    if (detours != null) {
      detours.finishFrom(first);
    }
    int position = table.find(root);
    return position == 0 ? root : table.twins[position];
  }

  /** For when Python has made all its twins. Returns whether {@link #suspects} or {@link #takeIncomplete} has work. */
  public boolean conclude() {
    if (detours != null) {
      detours.finishFrom(1);
      detours.checkFinished();
    }
    return hashes.hasUnchecked() || !isEmpty(incomplete);
  }

  /** The hash tables whose keys do not hash as their originals do. */
  public Suspects suspects() {
    return hashes.suspects();
  }

  /** The twins of the classes that copy_without covers, made since the last call. Children come first. */
  public Object[] takeIncomplete() {
    List<Object> twins = new ArrayList<>();
    while (!isEmpty(incomplete)) {
      int position = incomplete.pop();
      if (!hasFailed(position)) {
        twins.add(table.twins[position]);
      }
    }
    return twins.toArray();
  }
}
