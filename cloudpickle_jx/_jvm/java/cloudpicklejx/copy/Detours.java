package cloudpicklejx.copy;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.IdentityHashes;
import cloudpicklejx.copy.Plan.Kind;
import cloudpicklejx.io.IntList;
import cloudpicklejx.write.External;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * The objects of one deep copy for which fields cannot do, and which go by their class's hooks and transient marks.
 *
 * <p>An object that cannot be copied makes its holders fail too, up to the first whose hooks leave it out.
 * If the root fails, the copy is refused.
 */
final class Detours {
  private final DeepCopy copy;
  private final Twins table;
  private final Map<Integer, Detour> byPosition = new HashMap<>();
  private final IntList unwritten = new IntList();
  /** They are written last, when it is known which of the objects around them can be copied by fields. */
  private final IntList unwrittenWidgets = new IntList();
  private final List<Remake> widgets = new ArrayList<>();
  private final TreeSet<Integer> unfinished = new TreeSet<>();
  /** The links to objects that have failed, whose holders have yet to hear of it. */
  private final IntList brokenLinks = new IntList();
  private int linksSeen = 1;
  private boolean hasFailure;

  private static final class Detour {
    /** What copying its fields has given, if that was done. */
    Object twinByFields;
    /** Whether it is here only because a transient long may be an address. */
    boolean isOnTrial;
    Remake remake;
    Refusal failure;
    /** The position of the object that it has failed because of, or 0 if it is itself to blame. */
    int cause;
  }

  Detours(DeepCopy copy) {
    this.copy = copy;
    table = copy.table;
  }

  void add(int position, boolean isOnTrial) {
    Detour detour = new Detour();
    detour.twinByFields = table.twins[position];
    detour.isOnTrial = isOnTrial;
    byPosition.put(position, detour);
    (JdkClasses.isWidget(table.plans[position].type) ? unwrittenWidgets : unwritten).add(position);
  }

  boolean covers(int position) {
    return byPosition.containsKey(position);
  }

  boolean hasFailed(int position) {
    return hasFailure && covers(position) && byPosition.get(position).failure != null;
  }

  boolean hasUnfinishedFrom(int first) {
    return unfinished.ceiling(first) != null;
  }

  Object twinByFields(int position) {
    return covers(position) ? byPosition.get(position).twinByFields : table.twins[position];
  }

  /** Runs the writing hooks, which settles what is copied. The reading ones wait for Python's objects. */
  void begin(int root) {
    while (true) {
      copy.walk();
      findBrokenLinks();
      if (brokenLinks.size() > 0) {
        tellHolder(brokenLinks.pop());
      } else if (unwritten.size() > 0) {
        write(unwritten.pop(), part -> true);
      } else if (unwrittenWidgets.size() > 0) {
        writeWidget(unwrittenWidgets.pop());
      } else {
        break;
      }
    }
    if (hasFailed(root)) {
      List<Object> chain = new ArrayList<>();
      for (int position = root; position != 0; position = byPosition.get(position).cause) {
        chain.add(table.originals[position]);
      }
      throw new Blocked(byPosition.get(root).failure, chain);
    }
  }

  private void findBrokenLinks() {
    if (hasFailure) {
      Holders holders = copy.holders();
      for (; linksSeen < holders.linkCount(); linksSeen++) {
        if (hasFailed(holders.target(linksSeen))) {
          brokenLinks.add(linksSeen);
        }
      }
    }
  }

  private void tellHolder(int link) {
    Holders holders = copy.holders();
    int holder = holders.holder(link);
    int held = holders.target(link);
    boolean isNew = !covers(holder);
    if (isNew) {
      add(holder, false);
    }
    Detour detour = byPosition.get(holder);
    detour.isOnTrial = false;
    boolean hasNoWayRound = holders.slot(link) == Holders.WRITTEN || !Oddities.hasContract(table.plans[holder].type);
    if (detour.failure == null && hasNoWayRound) {
      fail(holder, byPosition.get(held).failure, held);
    } else if (isNew) {
      detour.cause = held;
    }
  }

  /** The hooks of a widget and of those inside it count on each other's order, so one writer takes them all. */
  private void writeWidget(int position) {
    if (widgets.stream().noneMatch(other -> other.includes(table.originals[position]))) {
      write(position, this::isOutsideWidget);
      if (!hasFailed(position)) {
        widgets.add(byPosition.get(position).remake);
      }
    }
  }

  private boolean isOutsideWidget(Object object) {
    int position = table.find(object);
    if (position == 0) {
      Kind usual = copy.plans.of(object.getClass()).kind;
      return usual == Kind.PYTHON || usual == Kind.SHARED || copy.statics.includes(object);
    }
    boolean isUnwrittenWidget = JdkClasses.isWidget(object.getClass()) && table.twins[position] == null;
    return !hasFailed(position) && !isUnwrittenWidget;
  }

  private void write(int position, Predicate<Object> isPart) {
    Detour detour = byPosition.get(position);
    Plan plan = table.plans[position];
    if (detour.failure != null) {
      return;
    }
    if (plan.kind == Kind.REFUSED) {
      fail(position, new Refusal(plan.reason), 0);
      return;
    }
    Object original = table.originals[position];
    try {
      Object written = plan.leftOut == null ? original : plan.leftOut.strip(original);
      detour.remake = new Remake(written, copy.plans.classes, isPart);
    } catch (Refusal refusal) {
      fail(position, detour.cause == 0 ? refusal : byPosition.get(detour.cause).failure, detour.cause);
      return;
    }
    IntList parts = new IntList();
    for (External part : detour.remake.parts) {
      copy.twinOf(part.object, copy.plans.of(part.object.getClass()), 0);
      parts.add(table.find(part.object));
    }
    copy.walk();
    for (int i = 0; i < parts.size(); i++) {
      if (hasFailed(parts.get(i))) {
        fail(position, byPosition.get(parts.get(i)).failure, parts.get(i));
        return;
      }
      copy.holders().add(position, Holders.WRITTEN, parts.get(i));
    }
    unfinished.add(position);
    copy.supply(position, detour.remake.shell());
  }

  private void fail(int position, Refusal refusal, int cause) {
    Detour detour = byPosition.get(position);
    detour.failure = refusal;
    detour.cause = cause;
    detour.remake = null;
    unfinished.remove(position);
    hasFailure = true;
    Holders holders = copy.holders();
    for (int link = holders.firstLinkTo(position); link != 0; link = holders.next(link)) {
      brokenLinks.add(link);
    }
  }

  /** Backwards, since an object is usually met after its holder. One that waits for another gets a further turn. */
  void finishFrom(int first) {
    while (finishReady(first, false) || finishReady(first, true)) {
      // Iterators go last, since each finds its place in a collection that has to be full by then.
    }
  }

  /** Returns whether there were any. */
  private boolean finishReady(int first, boolean iterators) {
    boolean progress = false;
    for (int position : new ArrayList<>(unfinished.tailSet(first, true).descendingSet())) {
      if (table.originals[position] instanceof Iterator == iterators && hasAllParts(byPosition.get(position))) {
        finish(position);
        progress = true;
      }
    }
    return progress;
  }

  /** For when Python has made all its twins. */
  void finishAll() {
    finishFrom(1);
    if (!unfinished.isEmpty()) {
      String reason = "its hooks can make it only from its parts, and one of those leads back to it";
      throw new Blocked(new Refusal(reason), List.of(table.originals[unfinished.last()]));
    }
  }

  private boolean hasAllParts(Detour detour) {
    for (External part : detour.remake.parts) {
      int position = table.find(part.object);
      if (position != 0 && table.twins[position] == null && (covers(position) || table.plans[position].kind == Kind.PYTHON)) {
        return false;
      }
    }
    return true;
  }

  private void finish(int position) {
    Detour detour = byPosition.get(position);
    unfinished.remove(position);
    for (External part : detour.remake.parts) {
      copy.hashes().fix(table.find(part.object));
    }
    Object remade = detour.remake.finish(table::twinOrItself);
    if (widgets.remove(detour.remake)) {
      detour.remake.forEachCopied(this::adopt);
    }
    detour.remake = null;
    Oddities oddities = table.plans[position].oddities;
    boolean fieldsDo = detour.isOnTrial && oddities.areNoHandles(table.originals[position], remade);
    if (fieldsDo && table.twins[position] != null) {
      IdentityHashes.give(detour.twinByFields, System.identityHashCode(table.twins[position]));
    }
    copy.supply(position, fieldsDo ? detour.twinByFields : remade);
  }

  /** So that whatever else holds an object inside a widget gets the same copy. */
  private void adopt(Object original, Object twin) {
    int position = table.find(original);
    if (position == 0) {
      copy.prescribe(original, twin);
    } else if (table.twins[position] == null) {
      copy.supply(position, twin);
    }
  }
}
