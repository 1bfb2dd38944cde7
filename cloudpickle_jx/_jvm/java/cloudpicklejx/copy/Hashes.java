package cloudpicklejx.copy;

import cloudpicklejx.Jdk;
import cloudpicklejx.Refusal;
import cloudpicklejx.access.IdentityHashes;
import cloudpicklejx.codec.Bucketing;
import cloudpicklejx.codec.Suspects;
import cloudpicklejx.containers.ApplicationContainer;
import cloudpicklejx.copy.Plan.Kind;
import cloudpicklejx.io.IntList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Keeps the hash tables of a deep copy valid, and in their order, although they are copied as they stand.
 *
 * <p>A twin is born with an identity hash that has its original's bucket in a HashMap. A key of another of the JDK's
 * tables gets one that has its bucket there. Where no other hash will do, the twin is "pinned": it gets the very same
 * one. A table with a key whose hash is not ours to set is checked at the end, and rebuilt if it misses a key.
 */
public final class Hashes {
  /** The tables to check once their keys are complete. */
  public final Suspects suspects = new Suspects();

  private final DeepCopy copy;
  private final Twins table;
  /** The positions of the objects that hold hashes of others, and that have not been seen to. */
  private final IntList noted = new IntList();
  /** The objects whose parts have been pinned. */
  private final BitSet searched = new BitSet();
  /** The twins that a reading hook may have put in a table of its own making. */
  private final BitSet fixed = new BitSet();
  /** By a key that could not be pinned: the object, no Map or Set, that may have hashed it. */
  private final Map<Integer, Integer> doubtful = new HashMap<>();
  /** The objects below this position may be keys already, of tables that were seen to earlier or of Python's. */
  private int first;
  private boolean hasUnpinnedPart;
  private boolean hasMendedNodes;
  private boolean hasChangedRoot;

  Hashes(DeepCopy copy) {
    this.copy = copy;
    table = copy.table;
  }

  void note(int position) {
    noted.add(position);
  }

  void fix(int position) {
    fixed.set(position);
  }

  boolean needsPython() {
    return hasChangedRoot || !suspects.isEmpty() || !doubtful.isEmpty();
  }

  /** Whether a twin that Python may have hashed has got another hash since the last call. */
  public boolean takeHasChangedRoot() {
    boolean has = hasChangedRoot;
    hasChangedRoot = false;
    return has;
  }

  /** Sees to the objects that have been noted. Returns whether that has sent any of them on a detour. */
  boolean mend(int firstOfRoot) {
    first = Math.max(first, firstOfRoot);
    boolean hasDetour = false;
    // The pins come first, since checking a key calls its hashCode, which may cache what it finds.
    for (int i = 0; i < noted.size(); i++) {
      hasDetour |= table.plans[noted.get(i)].keepsHashes && !mendApplicationObject(noted.get(i));
    }
    // HashMaps come last, so that they notice a key that another table has claimed.
    for (boolean folded : new boolean[] {false, true}) {
      for (int i = 0; i < noted.size(); i++) {
        JdkTable kind = table.plans[noted.get(i)].jdkTable;
        if (kind != null && kind.bucketing == Bucketing.FOLDED == folded && !copy.isMadeElsewhere(noted.get(i))
            && !mendTable(noted.get(i), kind)) {
          hasDetour |= !suspect(noted.get(i));
        }
      }
    }
    noted.clear();
    first = table.end;
    return hasDetour;
  }

  /** Returns false for a table that cannot be refilled, and so has to go by its hooks. */
  private boolean suspect(int position) {
    JdkTable kind = table.plans[position].jdkTable;
    if (kind == JdkTable.MAP_OF || kind == JdkTable.SET_OF) {
      copy.detours().add(position, false);
      return false;
    }
    suspects.add(position, new ApplicationContainer(table.twins[position]));
    return true;
  }

  /** Nothing says which bits of a hash its code uses. Returns false if it has to go by its hooks. */
  private boolean mendApplicationObject(int position) {
    Object original = table.originals[position];
    boolean hashesByIdentity = table.plans[position].hashesByIdentity;
    if (original instanceof Comparable && hashesByIdentity) {
      pin(position); // Its compareTo may break ties by its identity hash.
    }
    boolean isWhole = pinPartsOf(position);
    if (copy.isMadeElsewhere(position)) {
      return true;
    }
    // Hooks drop transient state, so they are only for tables and keys, which have a hashCode of their own.
    if (!isWhole && !hashesByIdentity) {
      copy.detours().add(position, false);
      return false;
    }
    if (hasUnpinnedPart && (original instanceof Map || original instanceof Set)) {
      suspect(position);
    }
    return true;
  }

  /** Returns whether the table's twin is sure to find all its keys. */
  private boolean mendTable(int position, JdkTable kind) {
    Object[] originals = (Object[]) kind.array.get(table.originals[position]);
    Object[] twins = (Object[]) kind.array.get(table.twins[position]);
    // Here and below, the two differ in shape only if another thread has changed the original since.
    if (twins == null || originals.length != twins.length) {
      return twins == null;
    }
    boolean isSound = true;
    int stride = kind == JdkTable.IDENTITY || kind == JdkTable.MAP_OF ? 2 : 1;
    for (int i = 0; i < twins.length; i += stride) {
      if (twins[i] != originals[i]) {
        isSound &= kind.key == null ? mendKey(kind, twins.length, originals[i], twins[i], null)
                                    : mendBucket(kind, twins.length, originals[i], twins[i]);
      }
    }
    return isSound;
  }

  private boolean mendBucket(JdkTable kind, int length, Object originalBucket, Object twinBucket) {
    // A tree is sorted by whole hashes, as if there were a bucket for each.
    int buckets = twinBucket != null && twinBucket.getClass() == kind.tree ? Integer.MAX_VALUE : length;
    boolean isSound = true;
    Object original = kind.firstNodeOf(originalBucket);
    Object node = kind.firstNodeOf(twinBucket);
    for (; original != null && node != null; original = kind.next.get(original), node = kind.next.get(node)) {
      Object key = kind.key.get(original);
      Object twin = kind.key.get(node);
      isSound &= key == twin || mendKey(kind, buckets, key, twin, node);
    }
    return isSound && node == null;
  }

  /** @param node the twin's node, or null in a table that has none */
  private boolean mendKey(JdkTable kind, int length, Object key, Object twin, Object node) {
    int identity = System.identityHashCode(key);
    // ConcurrentHashMap drops the sign, which no identity hash has.
    int mixed = kind == JdkTable.IDENTITY ? identity
        : node == null ? Objects.hashCode(key) : (int) kind.hash.bits(node) & Integer.MAX_VALUE;
    boolean isByFields = !copy.hasTwinsFromElsewhere || !copy.isMadeElsewhere(table.find(key));
    if (mixed != kind.bucketing.mix(identity)) {
      if (isByFields && hashesTo(twin, kind, mixed)) {
        return true;
      }
      // Each part is searched once, so one that could not be pinned for an earlier key may be this key's too.
      int position = positionOf(key, twin);
      return position != 0 && pin(position) & pinPartsOf(position) && !hasUnpinnedPart;
    }
    int wanted = kind.hashLike(identity, length, copy.salt);
    int born = copy.hashAtBirth(identity);
    int present = twin == null ? born : System.identityHashCode(twin);
    if (present != wanted && present != identity) {
      // Only the original's own hash suits two tables.
      int position = positionOf(key, twin);
      present = present == born && position >= first ? wanted : identity;
      if (position == 0 || !rehash(position, present)) {
        return false;
      }
    }
    if (node != null) {
      kind.hash.setBits(node, kind.bucketing.mix(present));
      hasMendedNodes = true;
    }
    return isByFields;
  }

  /** 0 if another thread has put this key where the twin's original was. */
  private int positionOf(Object key, Object twin) {
    int position = table.find(key);
    return table.twins[position] == twin ? position : 0;
  }

  private static boolean hashesTo(Object key, JdkTable kind, int mixed) {
    try {
      return (kind.bucketing.mix(key.hashCode()) ^ mixed) << 1 == 0;
    } catch (RuntimeException | StackOverflowError | AssertionError e) {
      return false; // It may hold a Python object, which is not there yet.
    }
  }

  /**
   * Pins what an object's hash, or its table, may depend on, and returns whether all could be pinned. The search ends
   * at the application's objects that hash by identity, except for a table's own parts, which are of its package.
   */
  private boolean pinPartsOf(int start) {
    Plan top = table.plans[start];
    boolean isWhole = true;
    // A position is negative if the way to it leads through an array of the start's own.
    IntList work = new IntList();
    for (work.add(start); work.size() > 0; ) {
      int next = work.pop();
      Object holder = table.originals[Math.abs(next)];
      Plan plan = table.plans[Math.abs(next)];
      for (int slot = 0, count = plan.slotCount(holder); slot < count; slot++) {
        Object held = plan.get(holder, slot);
        int part = held instanceof String ? 0 : table.find(held);
        if (part == 0 || table.plans[part].kind == Kind.SHARED) {
          continue;
        }
        Class<?> type = held.getClass();
        boolean isGeneric = plan.typeOf(slot) == Object.class;
        boolean isEntity = table.plans[part].hashesByIdentity && !Jdk.owns(type) && !type.isArray();
        // A table holds its keys as Objects, or in an array. A callback in a field of its own type is no key.
        if ((isGeneric || isEntity || copy.isMadeElsewhere(part)) && !pin(part)) {
          hasUnpinnedPart = true;
          isWhole &= !isGeneric && !(holder instanceof Object[]) && copy.isMadeElsewhere(part);
          if (next < 0 && top.hashesByIdentity) {
            doubtful.put(part, start);
          }
        }
        if (!searched.get(part) && (!isEntity || type.getPackageName().equals(top.type.getPackageName()))) {
          searched.set(part);
          boolean isStorage = next == start ? held instanceof Object[]
              : next < 0 && (!isEntity || type.getNestHost() == top.type.getNestHost());
          work.add(isStorage ? -part : part);
        }
      }
    }
    return isWhole;
  }

  /** Returns whether the twin is sure to end up with its original's identity hash. */
  private boolean pin(int position) {
    return rehash(position, System.identityHashCode(table.originals[position])) && !copy.isMadeElsewhere(position);
  }

  /** Returns whether the twin has this identity hash now. */
  private boolean rehash(int position, int hash) {
    Object twin = table.twins[position];
    if (twin == null || table.plans[position].isFromPython()) {
      return false;
    }
    int before = System.identityHashCode(twin);
    if (before == hash || fixed.get(position) || !IdentityHashes.give(twin, hash)) {
      return before == hash;
    }
    hasChangedRoot |= position < first && table.plans[position].hashesByIdentity;
    if (hasMendedNodes) {
      mendNodesAgain(position, before, hash);
    }
    return true;
  }

  private void mendNodesAgain(int key, int before, int now) {
    Holders holders = copy.holders();
    for (int link = holders.firstLinkTo(key); link != 0; link = holders.next(link)) {
      Object node = table.twins[holders.holder(link)];
      JdkTable kind = node instanceof Map.Entry ? JdkTable.of(node.getClass().getNestHost()) : null;
      if (kind != null && kind.key != null && kind.key.declarer().isInstance(node)
          && kind.key.get(node) == table.twins[key] && kind.hash.bits(node) == kind.bucketing.mix(before)) {
        kind.hash.setBits(node, kind.bucketing.mix(now));
      }
    }
  }

  /** For when every key is complete. Rebuilds the tables that miss one, and refuses those that nothing can rebuild. */
  public void settle() {
    suspects.settle(null);
    doubtful.forEach((key, holder) -> {
      Object original = table.originals[holder];
      boolean isRebuilt = original instanceof Map || original instanceof Set || copy.isMadeElsewhere(holder);
      if (!isRebuilt && table.twins[key] != null && table.twins[key].hashCode() != table.originals[key].hashCode()) {
        String reason = "its code hashes other objects, and it has an array with one whose copy has another hash, so"
            + " the copy may not find it. If that one is Python's, give its class a hashCode method";
        throw new Blocked(new Refusal(reason), List.of(original));
      }
    });
    doubtful.clear();
  }
}
