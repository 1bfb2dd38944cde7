package cloudpicklejx.copy;

import cloudpicklejx.access.Classes;
import cloudpicklejx.access.IdentityHashes;
import cloudpicklejx.copy.Plan.Kind;
import cloudpicklejx.io.IntList;
import java.util.BitSet;
import java.util.Map;
import java.util.Set;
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
          try {
            return type.getMethod("hashCode").getDeclaringClass() == Object.class;
          } catch (NoSuchMethodException | LinkageError e) {
            return false;
          }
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
  /** The position at which the present root's objects begin. */
  private int first;
  /** Whether a key among those objects does not hash as its original does. */
  private boolean hasStrangeKey;
  private boolean hasMendedNodes;
  private IntList suspects;
  private Rehashing rehashing;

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

  /** For the objects from this position on, which a root has just led to. */
  void mend(int firstNew, int root) {
    if (noted != null) {
      first = firstNew;
      hasStrangeKey = false;
      boolean hasHugeTable = false;
      // The pins come first, since mending a node calls its key's hashCode, which may cache what it finds.
      for (int i = 0; i < noted.size(); i++) {
        hasHugeTable |= pinKeysOf(noted.get(i));
      }
      for (int i = 0; i < noted.size(); i++) {
        mendNode(noted.get(i), hasHugeTable);
      }
      noted = null;
      if (hasStrangeKey) {
        suspectAllTables();
      }
    }
    roots.set(root);
  }

  /** Returns whether it is an array of so many buckets that salt would move a key to another. */
  private boolean pinKeysOf(int position) {
    Object original = copy.table.originals[position];
    HashRole role = copy.table.plans[position].hashRole;
    switch (role.kind) {
      case BUCKETS:
        return ((Object[]) original).length > IdentityHashes.MOST_BUCKETS;
      case EXACT_NODE:
        pinKey(copy.table.find(role.keys.get(original)));
        break;
      case PAIRS:
      case KEYS:
        Object[] keys = (Object[]) role.keys.get(original);
        for (int i = 0; i < keys.length; i += role.kind == HashRole.Kind.PAIRS ? 2 : 1) {
          pinKey(copy.table.find(keys[i]));
        }
        break;
      case KEEPER:
        pinForKeeper(position);
        break;
      default:
    }
    return false;
  }

  private void pinForKeeper(int position) {
    Object keeper = copy.table.originals[position];
    if (keeper instanceof Comparable && hashesByIdentity(keeper)) {
      pin(position); // Its compareTo may break ties by its identity hash.
    }
    if (!pinPartsOf(position)) {
      hasStrangeKey = true;
      if (!hashesByIdentity(keeper) && !(keeper instanceof Map || keeper instanceof Set)) {
        suspect(position);
      }
    }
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
    pinKey(table.find(key));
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

  private void pinKey(int position) {
    if (position != 0) {
      boolean isWhole = pin(position);
      isWhole &= hashesByIdentity(copy.table.originals[position]) || pinPartsOf(position);
      hasStrangeKey |= !isWhole;
    }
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
        boolean isEntity = hashesByIdentity(held) && !type.isArray() && !Classes.isJdk(type);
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

  /** A node does not know its table, and a table may be a key's part, so all are checked. */
  private void suspectAllTables() {
    Twins table = copy.table;
    for (int position = first; position < table.end; position++) {
      Plan plan = table.plans[position];
      if (plan.kind == Kind.FIELDS && Rehashing.isHashTable(table.originals[position], plan)) {
        suspect(position);
      }
    }
  }

  private void suspect(int position) {
    suspects = suspects != null ? suspects : new IntList();
    suspects.add(position);
  }

  boolean hasNewSuspects() {
    return suspects != null;
  }

  Rehashing rehashing() {
    rehashing = rehashing != null ? rehashing : new Rehashing(copy.classes());
    while (suspects != null && suspects.size() > 0) {
      int position = suspects.pop();
      if (!copy.isMadeElsewhere(position)) {
        rehashing.add(copy.table.twins[position], copy.table.plans[position]);
      }
    }
    suspects = null;
    return rehashing;
  }
}
