package cloudpicklejx.access;

/**
 * Gives a copy an identity hash that puts it in the same bucket as its original, so that a
 * {@code HashSet} of copies iterates in the order of the originals, now and as it grows.
 *
 * <p>HotSpot keeps the hash in 31 bits of an object's header, where 0 means none yet. Which bits
 * differs between versions, so they are found by hashing a few objects.
 */
public final class IdentityHashes {
  /** A table with more buckets than this also looks at the bits that {@link #salted} changes. */
  public static final int MOST_BUCKETS = 1 << 16;

  private static final long HASH_BITS = 0x7fffffffL;
  private static final long STATE_BITS = 0b111;
  private static final long UNLOCKED = 0b001;
  /** Up to JDK 17, an object may be reserved for one thread's locking. It has no hash then. */
  private static final long BIASED = 0b101;
  private static final int FIRST_BIT_OF_BIASED_THREAD = 10;
  private static final int PROBES = 8;
  private static final int SHIFT = findShift();

  /** Whether hashes can be given in this JVM, and the user has not said no. If not, {@link #give} does nothing. */
  public static final boolean CAN_BE_GIVEN =
      !"false".equals(System.getProperty("cloudpicklejx.giveHashes")) && SHIFT > 0 && takesEffect();

  private IdentityHashes() {}

  /**
   * Another hash with the same bucket in a {@code HashMap} or {@code ConcurrentHashMap}, which take
   * the low bits of {@code h ^ h >>> 16}. If all copies of an object had the very same hash, any
   * identity table that held them would be quadratic.
   * The low 15 bits of {@code salt} pick one.
   */
  public static int salted(int hash, int salt) {
    int bits = salt & 0x7fff;
    int changed = hash ^ bits << 16 ^ bits;
    return changed == 0 ? hash : changed;
  }

  /** Sets the hash of an object that no table holds yet, and says whether that could be done. */
  public static boolean give(Object fresh, int hash) {
    return CAN_BE_GIVEN && write(fresh, hash, 0);
  }

  /** The same for an object that has just been allocated, and so needs no atomic write. */
  public static void giveAtBirth(Object newborn, int hash) {
    if (CAN_BE_GIVEN) {
      Access.putBits(newborn, 0, Long.BYTES, withHash(header(newborn), hash));
    }
  }

  /** Sets the hash of an object unless it has one, as a constant that another thread uses may get at any moment. */
  public static boolean giveFirst(Object object, int hash) {
    return CAN_BE_GIVEN && write(object, hash, HASH_BITS << SHIFT);
  }

  /** @param emptyBits the bits of the header that must be 0 */
  private static boolean write(Object fresh, int hash, long emptyBits) {
    while (true) {
      long header = header(fresh);
      long state = header & STATE_BITS;
      if (state == UNLOCKED ? (header & emptyBits) != 0 : state != BIASED || header >>> FIRST_BIT_OF_BIASED_THREAD != 0) {
        return false;
      }
      // The collector keeps the object's age in the same word, and may change it at any moment.
      if (Access.compareAndSet(fresh, 0, header, withHash(header, hash))) {
        return true;
      }
    }
  }

  private static long withHash(long header, int hash) {
    return header & ~(HASH_BITS << SHIFT | STATE_BITS) | (hash & HASH_BITS) << SHIFT | UNLOCKED;
  }

  private static long header(Object object) {
    return Access.getBits(object, 0, Long.BYTES);
  }

  /** The position of the hash's lowest bit in a header, or 0 if it is not kept there. */
  private static int findShift() {
    Object[] probes = new Object[PROBES];
    for (int i = 0; i < PROBES; i++) {
      probes[i] = new long[1];
    }
    for (int shift = Long.SIZE - Integer.SIZE; shift > 2; shift--) {
      boolean fits = true;
      for (Object probe : probes) {
        fits &= System.identityHashCode(probe) == (header(probe) >>> shift & HASH_BITS);
      }
      if (fits) {
        return shift;
      }
    }
    return 0;
  }

  private static boolean takesEffect() {
    Object probe = new Object();
    int wanted = 0x5bd1e995;
    return write(probe, wanted, 0) && System.identityHashCode(probe) == wanted;
  }
}
