package cloudpicklejx.copy;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.IdentityHashes;
import cloudpicklejx.codec.Suspects;
import cloudpicklejx.containers.ApplicationContainer;
import cloudpicklejx.copy.Plan.Kind;
import cloudpicklejx.io.IntList;
import cloudpicklejx.objects.Anatomy;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Keeps the hash tables of a deep copy valid, and in their order, although they are copied as they stand.
 *
 * <p>A twin's identity hash is its original's, salted, which keeps its bucket in a HashMap. Where all the bits
 * matter, the twin is "pinned": it gets the very same hash. Where neither can be done, the table is rebuilt.
 */
final class Hashes {
  private static final ClassValue<Boolean> HASHES_BY_IDENTITY =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return Anatomy.hasherOf(type) == Object.class;
        }
      };

  private final DeepCopy copy;
  private final int salt = ThreadLocalRandom.current().nextInt();
  /** The positions of the new objects that have a {@link HashRole}. */
  private IntList noted;
  private BitSet pinned;
  /** The objects whose parts have been pinned. */
  private BitSet searched;
  /** The twins that Python has been given, and may have hashed. */
  private final BitSet roots = new BitSet(0);
  private boolean hasMendedNodes;
  /** Whether a key of a table with nodes does not hash as its original does. */
  private boolean hasStrangeKey;
  /** The positions of the tables to check once their keys are complete. */
  private IntList unchecked;
  private Suspects suspects;

  Hashes(DeepCopy copy) {
    this.copy = copy;
  }

  int salted(int originalHash) {
    return IdentityHashes.salted(originalHash, salt);
  }

  void note(int position) {
    if (noted == null) {
      noted = new IntList();
    }
    noted.add(position);
  }

  /** Sees to the objects that have been noted. Returns whether that has sent any table on a detour. */
  boolean mend(int firstNew) {
    if (noted == null) {
      return false;
    }
    IntList positions = noted;
    noted = null;
    boolean hasHugeTable = false;
    boolean hasDetour = false;
    // The pins come first, since mending a node calls its key's hashCode, which may cache what it finds.
    for (int i = 0; i < positions.size(); i++) {
      int position = positions.get(i);
      HashRole role = copy.table.plans[position].hashRole;
      Object original = copy.table.originals[position];
      if (role.kind == HashRole.Kind.BUCKETS) {
        hasHugeTable |= ((Object[]) original).length > IdentityHashes.MOST_BUCKETS;
      } else if (role.kind == HashRole.Kind.EXACT_NODE) {
        hasStrangeKey |= !pinKey(role.keys.get(original));
      } else if (role.kind != HashRole.Kind.NODE && !pinKeysOf(position, role) && !copy.isMadeElsewhere(position)) {
        copy.detours().add(position, false);
        hasDetour = hasStrangeKey = true;
      }
    }
    for (int i = 0; i < positions.size(); i++) {
      mendNode(positions.get(i), hasHugeTable);
    }
    if (hasStrangeKey) {
      checkLaterFrom(firstNew);
    }
    return hasDetour;
  }

  void noteRoot(int position) {
    roots.set(position);
  }

  /** For a table with no nodes, or a keeper. Returns whether its copy is right as it stands. */
  private boolean pinKeysOf(int position, HashRole role) {
    Object original = copy.table.originals[position];
    if (role.kind == HashRole.Kind.KEEPER) {
      if (original instanceof Comparable && hashesByIdentity(original)) {
        pin(position); // Its compareTo may break ties by its identity hash.
      }
      // Hooks drop transient state, so they are for tables and keys, which have a hashCode of their own.
      return pinPartsOf(position) || hashesByIdentity(original);
    }
    Object[] keys = (Object[]) role.keys.get(original);
    boolean areAllPinned = true;
    for (int i = 0; i < keys.length; i += role.kind == HashRole.Kind.PAIRS ? 2 : 1) {
      areAllPinned &= pinKey(keys[i]);
    }
    return areAllPinned;
  }

  private void mendNode(int position, boolean needsAllBits) {
    Twins table = copy.table;
    HashRole role = table.plans[position].hashRole;
    if (role.kind != HashRole.Kind.NODE) {
      return;
    }
    Object node = table.twins[position];
    Object key = role.keys.get(table.originals[position]);
    Object twin = role.keys.get(node);
    if (twin == key) {
      return;
    }
    int stored = (int) role.hash.bits(node);
    int identity = System.identityHashCode(key);
    boolean isOrdinary = twin != null && !(copy.hasTwinsFromElsewhere() && copy.isMadeElsewhere(table.find(key)));
    if (isOrdinary && stored == spread(identity) && !needsAllBits) {
      if (IdentityHashes.peek(twin) == 0) {
        IdentityHashes.give(twin, salted(identity));
      }
      int given = spread(System.identityHashCode(twin));
      if ((given ^ stored) % IdentityHashes.MOST_BUCKETS == 0) {
        role.hash.setBits(node, given);
        hasMendedNodes = true;
        return;
      }
    } else if (isOrdinary && hashesTo(twin, stored)) {
      return;
    }
    hasStrangeKey |= !pinKey(key);
  }

  /** As HashMap and ConcurrentHashMap do, but for the sign, which only the former keeps. */
  private static int spread(int hash) {
    return hash ^ hash >>> 16;
  }

  private static boolean hashesTo(Object key, int stored) {
    try {
      return (spread(key.hashCode()) ^ stored) << 1 == 0;
    } catch (RuntimeException | StackOverflowError | AssertionError e) {
      return false; // It may hold a Python object, which is not there yet.
    }
  }

  private boolean pinKey(Object key) {
    int position = copy.table.find(key);
    return position == 0 || pin(position) & (hashesByIdentity(key) || pinPartsOf(position));
  }

  /**
   * Pins what an object's hash, or its table, may depend on, and returns whether all could be pinned. The search ends
   * at the application's objects that hash by identity, except for a table's own parts, which are of its package.
   */
  private boolean pinPartsOf(int start) {
    Twins table = copy.table;
    searched = searched != null ? searched : new BitSet();
    String home = table.plans[start].type.getPackageName();
    boolean isWhole = true;
    IntList work = new IntList();
    for (work.add(start); work.size() > 0; ) {
      int position = work.pop();
      Object holder = table.originals[position];
      Plan plan = table.plans[position];
      for (int slot = 0, count = plan.slotCount(holder); slot < count; slot++) {
        Object held = plan.get(holder, slot);
        int part = held instanceof String ? 0 : table.find(held);
        if (part == 0 || table.plans[part].kind == Kind.SHARED) {
          continue;
        }
        Class<?> type = held.getClass();
        boolean isGeneric = plan.typeOf(slot) == Object.class;
        boolean isEntity = hashesByIdentity(held) && !type.isArray() && !Jdk.owns(type);
        if (isGeneric || isEntity) {
          // A table holds its keys as Objects. A callback in a field of its own type is no key.
          isWhole &= pin(part) || !isGeneric && copy.isMadeElsewhere(part);
        }
        if (!searched.get(part) && (!isEntity || type.getPackageName().equals(home))) {
          searched.set(part);
          work.add(part);
        }
      }
    }
    return isWhole;
  }

  /** Returns whether the twin now has its original's identity hash. */
  private boolean pin(int position) {
    Twins table = copy.table;
    Object twin = table.twins[position];
    pinned = pinned != null ? pinned : new BitSet();
    if (twin == table.originals[position] || pinned.get(position)) {
      return true;
    }
    if (copy.isMadeElsewhere(position) || roots.get(position)) {
      return false;
    }
    int before = IdentityHashes.peek(twin);
    int hash = System.identityHashCode(table.originals[position]);
    if (!IdentityHashes.give(twin, hash)) {
      return false;
    }
    pinned.set(position);
    if (before != 0 && hasMendedNodes) {
      mendAgain(position, before, hash);
    }
    return true;
  }

  /** The nodes that have been mended for a key's salted hash get its new one. */
  private void mendAgain(int key, int before, int now) {
    Twins table = copy.table;
    Holders holders = copy.holders();
    for (int link = holders.firstLinkTo(key); link != 0; link = holders.next(link)) {
      HashRole role = table.plans[holders.holder(link)].hashRole;
      Object node = table.twins[holders.holder(link)];
      if (role.kind == HashRole.Kind.NODE && role.keys.get(node) == table.twins[key]
          && (int) role.hash.bits(node) == spread(before)) {
        role.hash.setBits(node, spread(now));
      }
    }
  }

  private static boolean hashesByIdentity(Object object) {
    return HASHES_BY_IDENTITY.get(object.getClass());
  }

  /** A node does not know its table, so all are checked. A HashSet's is in its map, and a wrapper's in what it wraps. */
  private void checkLaterFrom(int first) {
    hasStrangeKey = false;
    unchecked = unchecked != null ? unchecked : new IntList();
    for (int position = first; position < copy.table.end; position++) {
      Object each = copy.table.originals[position];
      boolean hasNodes =
          each instanceof HashMap || each instanceof ConcurrentHashMap || each instanceof WeakHashMap
              || each instanceof Hashtable;
      boolean hasRole = copy.table.plans[position].hashRole != HashRole.NONE;
      if (copy.table.twins[position] != each && (hasNodes || hasRole && (each instanceof Map || each instanceof Set))) {
        unchecked.add(position);
      }
    }
  }

  boolean hasUnchecked() {
    return unchecked != null;
  }

  Suspects suspects() {
    suspects = suspects != null ? suspects : new Suspects();
    while (unchecked != null && unchecked.size() > 0) {
      int position = unchecked.pop();
      if (copy.table.twins[position] != null && !copy.hasFailed(position)) {
        suspects.add(position, new ApplicationContainer(copy.table.twins[position]));
      }
    }
    unchecked = null;
    return suspects;
  }
}
