package cloudpicklejx.codec;

/**
 * How each of the JDK's hash tables picks a key's bucket, and so which other hashes have the same bucket.
 *
 * <p>A key that hashes by identity keeps its place in a loaded table if its copy gets such a hash. It does not get
 * the very same one: a table that held many copies of one object would then be quadratic. Streams hold the ordinals.
 * A key that is in tables of several kinds keeps its place in the first of these.
 */
public enum Bucketing {
  /** HashMap and ConcurrentHashMap. */
  FOLDED {
    @Override
    public int mix(int hash) {
      return hash ^ hash >>> 16;
    }
  },
  /** Hashtable, which takes the remainder by its number of buckets, and grows to twice that plus one. */
  REMAINDER {
    @Override
    public int anotherHash(int hash, int buckets, int salt) {
      long modulus = buckets;
      for (long grown = 2L * buckets + 1; modulus * grown <= LARGEST_MODULUS; grown = 2 * grown + 1) {
        modulus *= grown;
      }
      long lowest = hash % modulus;
      return (int) (lowest + modulus * Math.floorMod(salt, 1 + (int) ((Integer.MAX_VALUE - lowest) / modulus)));
    }
  },
  /** IdentityHashMap. Keys with one bucket take the slots after it, so fewer copies may share a bucket here. */
  LOW_BITS {
    @Override
    long fewestBucketsKept() {
      return 1 << 10;
    }
  },
  /** WeakHashMap. */
  SHIFTED {
    @Override
    public int mix(int hash) {
      int first = hash ^ hash >>> 20 ^ hash >>> 12;
      return first ^ first >>> 7 ^ first >>> 4;
    }
  };

  /** Leaves a thousand hashes to choose from. */
  private static final long LARGEST_MODULUS = 1 << 21;

  /** The table takes the low bits of this. Each bit of it depends on that bit of the hash and on higher ones. */
  public int mix(int hash) {
    return hash;
  }

  /** A table keeps its order as it grows to this many buckets, or to four times its size if that is more. */
  long fewestBucketsKept() {
    return 1 << 16;
  }

  /** A hash with the same bucket in a table of this size, which {@code salt} picks from all that there are. */
  public int anotherHash(int hash, int buckets, int salt) {
    long kept = Math.max(fewestBucketsKept(), 4L * buckets) - 1;
    int wanted = (int) (mix(hash) & kept | salt & ~kept & Integer.MAX_VALUE);
    int found = wanted;
    // Each round puts the highest wrong bits right, and changes none above them.
    while (mix(found) != wanted) {
      found ^= mix(found) ^ wanted;
    }
    return found;
  }
}
