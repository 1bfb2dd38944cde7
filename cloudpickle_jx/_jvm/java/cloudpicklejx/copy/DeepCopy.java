package cloudpicklejx.copy;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.IdentityHashes;
import cloudpicklejx.copy.Plan.Kind;
import cloudpicklejx.io.IntList;
import cloudpicklejx.jdk.ProxyCodec;
import cloudpicklejx.write.External;
import cloudpicklejx.write.Externals;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * One call of deepcopy, or of a copier. It copies every field, and runs no hook. An object's copy is its "twin".
 *
 * <p>An object for which fields will not do is left null in its holders until its twin exists. Python
 * makes some of those twins, and {@link Detours} the others.
 */
public final class DeepCopy extends Walk {
  /** Recursion is quicker than a list of work, but a long chain must not overflow the stack. */
  private static final int MOST_DEPTH = 40;
  private static final int MOST_EXPECTED = 1 << 18;

  /** What {@link #copy} gave for the first root. */
  public Object firstTwin;
  /** Null until an object is met that holds hashes of others. Like the fields below, most copies never need it. */
  public Hashes hashes;

  /** Tells this copy's identity hashes from those of the originals, and of other copies. It is never 0. */
  final int salt = ThreadLocalRandom.current().nextInt() | 1;

  private Holders holders;
  private Detours detours;
  /** These lists hold positions. This one has the objects whose references have yet to be copied. */
  private IntList unwalked;
  private IntList guarded;
  private IntList maybeTorn;
  private IntList forPython;
  private IntList incomplete;
  /** Whether some twin is not made by fields, and so may be of any class. */
  boolean hasTwinsFromElsewhere;

  private DeepCopy(Plans plans) {
    super(plans);
  }

  static DeepCopy of(Plans plans, Object root, boolean isAsked) {
    DeepCopy copy = new DeepCopy(plans);
    Plan plan = root == null ? Plan.SHARED : plans.of(root.getClass());
    copy.table = new Twins(plan.expectedSize);
    copy.firstTwin = copy.copy(root, plan, isAsked);
    // One large copy must not make the next small one dear, so the figure follows a rise only by steps.
    plan.expectedSize = Math.min(copy.table.end + 1, Math.min(MOST_EXPECTED, 16 * (plan.expectedSize + 1)));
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
      int position = table.find(root);
      if (position == 0) {
        position = add(root, System.identityHashCode(root), isAsked ? planForAsked(root, plan) : planFor(root, plan), 0);
      }
      walk();
      do {
        if (detours != null) {
          detours.begin(position);
        }
      } while (hashes != null && hashes.mend(first));
      // JPype would hand Python's own object back as another.
      boolean isDone = !table.plans[position].isFromPython() && isEmpty(forPython) && isEmpty(incomplete)
          && (detours == null || !detours.hasUnfinishedFrom(first)) && (hashes == null || !hashes.needsPython());
      return isDone ? table.twins[position] : null;
    } catch (OutOfMemoryError e) {
      // JPype needs some memory to tell Python.
      table.release();
      holders = null;
      detours = null;
      throw e;
    }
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
        copyReferences(original, table.twins[position], table.plans[position], 0);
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
    while (!isEmpty(unwalked)) {
      int position = unwalked.pop();
      copyReferences(table.originals[position], table.twins[position], table.plans[position], 0);
    }
  }

  private void copyReferences(Object original, Object twin, Plan plan, int depth) {
    if (plan.kind == Kind.REFERENCE_ARRAY) {
      Object[] elements = (Object[]) original;
      for (int i = 0; i < elements.length; i++) {
        Object held = elements[i];
        if (held != null) {
          ((Object[]) twin)[i] = twinOf(held, planOfHeld(plan, 0, held), depth);
        }
      }
      return;
    }
    long[] offsets = plan.offsets;
    for (int slot = 0; slot < offsets.length; slot++) {
      Object held = Access.getReference(original, offsets[slot]);
      if (held != null) {
        Object heldTwin = twinOf(held, planOfHeld(plan, slot, held), depth);
        if (hasTwinsFromElsewhere) {
          plan.set(twin, slot, heldTwin);
        } else {
          Access.putReference(twin, offsets[slot], heldTwin);
        }
      }
    }
  }

  private Plan planOfHeld(Plan holder, int slot, Object held) {
    Plan last = holder.lastHeld[slot];
    return last.type == held.getClass() ? last : (holder.lastHeld[slot] = plans.of(held.getClass()));
  }

  /** Copies the object, unless that has been done. Null if Python or a hook has yet to make its twin. */
  Object twinOf(Object original, Plan usual, int depth) {
    if (usual.kind == Kind.SHARED) {
      return original;
    }
    int hash = System.identityHashCode(original);
    int position = table.find(original, hash);
    if (position == 0) {
      position = add(original, hash, planFor(original, usual), depth);
    }
    return table.twins[position];
  }

  private int add(Object original, int hash, Plan plan, int depth) {
    if (!plan.isCopiedHere()) {
      return addOdd(original, hash, plan);
    }
    Object twin = plan.shellOf(original);
    IdentityHashes.giveAtBirth(twin, hashAtBirth(hash));
    int position = table.addMissed(original, hash, twin, plan);
    if (plan.needsAttention) {
      attendTo(position, original, plan);
    }
    if (plan.isGuarded) {
      guarded = append(guarded, position);
    } else if (depth == MOST_DEPTH) {
      unwalked = append(unwalked, position);
    } else if (plan.offsets.length > 0 || plan.kind == Kind.REFERENCE_ARRAY) {
      copyReferences(original, twin, plan, depth + 1);
    }
    return position;
  }

  int hashAtBirth(int originalHash) {
    return IdentityHashes.salted(originalHash, salt);
  }

  private void attendTo(int position, Object original, Plan plan) {
    if (plan.keepsHashes || plan.jdkTable != null) {
      hashes().note(position);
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
    hasTwinsFromElsewhere |= plan.kind != Kind.SHARED;
    if (plan.kind == Kind.PYTHON) {
      forPython = append(forPython, position);
    } else if (plan.kind != Kind.SHARED) {
      detours().add(position, false);
      incomplete = plan.leftOut == null ? incomplete : append(incomplete, position);
    }
    return position;
  }

  private static boolean isEmpty(IntList list) {
    return list == null || list.size() == 0;
  }

  private static IntList append(IntList list, int position) {
    IntList made = list != null ? list : new IntList();
    made.add(position);
    return made;
  }

  Hashes hashes() {
    return hashes = hashes != null ? hashes : new Hashes(this);
  }

  Detours detours() {
    return detours = detours != null ? detours : new Detours(this);
  }

  Holders holders() {
    holders = holders != null ? holders : new Holders(table);
    holders.catchUp();
    return holders;
  }

  /** Whether its twin is made by a hook or by Python. */
  boolean isMadeElsewhere(int position) {
    return position != 0 && table.plans[position].isFromPython() || detours != null && detours.covers(position);
  }

  /** Makes this the object's twin, wherever the copy refers to it. */
  public void supply(int position, Object twin) {
    Object earlier = table.twins[position];
    table.twins[position] = twin;
    hasTwinsFromElsewhere = true;
    if (table.plans[position].kind == Kind.PYTHON) {
      table.plans[position] = Plan.GIVEN;
    }
    if (twin != null) {
      int born = hashAtBirth(System.identityHashCode(table.originals[position]));
      IdentityHashes.giveFirst(twin, earlier == null ? born : System.identityHashCode(earlier));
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
    if (original != null && table.find(original) == 0) {
      table.addMissed(original, System.identityHashCode(original), twin, twin == original ? Plan.SHARED : Plan.GIVEN);
      hasTwinsFromElsewhere = true;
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
    return table.twinOrItself(root);
  }

  /** For when Python has made all its twins. Returns whether {@link #hashes} has work for it. */
  public boolean conclude() {
    if (detours != null) {
      detours.finishAll();
    }
    return hashes != null && hashes.needsPython();
  }

  /** The twins of the classes that copy_without covers, made since the last call. Children come first. */
  public Object[] takeIncomplete() {
    List<Object> twins = new ArrayList<>();
    while (!isEmpty(incomplete)) {
      int position = incomplete.pop();
      if (detours == null || !detours.hasFailed(position)) {
        twins.add(table.twins[position]);
      }
    }
    return twins.toArray();
  }
}
