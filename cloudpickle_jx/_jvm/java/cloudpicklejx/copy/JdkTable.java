package cloudpicklejx.copy;

import cloudpicklejx.access.Classes;
import cloudpicklejx.access.IdentityHashes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.NamedFields;
import cloudpicklejx.codec.Bucketing;

/** Where each of the JDK's hash tables keeps its keys. */
enum JdkTable {
  HASH_MAP("java.util.HashMap", "table", Bucketing.FOLDED),
  CONCURRENT("java.util.concurrent.ConcurrentHashMap", "table", Bucketing.FOLDED),
  HASHTABLE("java.util.Hashtable", "table", Bucketing.REMAINDER),
  WEAK("java.util.WeakHashMap", "table", Bucketing.SHIFTED),
  IDENTITY("java.util.IdentityHashMap", "table", Bucketing.LOW_BITS),
  MAP_OF("java.util.ImmutableCollections$MapN", "table", Bucketing.REMAINDER),
  SET_OF("java.util.ImmutableCollections$SetN", "elements", Bucketing.REMAINDER);

  final Bucketing bucketing;
  final InstanceField array;
  /** The fields of a node. They are null where the array holds the keys themselves. */
  final InstanceField key;
  final InstanceField hash;
  final InstanceField next;
  /** The class of the head of a bucket that has become a tree, or null. */
  final Class<?> tree;

  private final Class<?> type;

  JdkTable(String className, String arrayName, Bucketing bucketing) {
    this.bucketing = bucketing;
    type = Classes.lookUp(className);
    array = InstanceField.find(type, arrayName);
    Class<?> node = array.type().getComponentType();
    NamedFields fields = NamedFields.of(node);
    key = node == Object.class ? null : fields.field(fields.has("key") ? "key" : "referent");
    hash = InstanceField.find(node, "hash");
    next = InstanceField.find(node, "next");
    tree = Classes.lookUp(className + (className.contains("Concurrent") ? "$TreeBin" : "$TreeNode"));
  }

  /** Null for any other class. */
  static JdkTable of(Class<?> type) {
    for (JdkTable each : values()) {
      if (each.type.isAssignableFrom(type)) {
        return each;
      }
    }
    return null;
  }

  Object firstNodeOf(Object bucket) {
    return this == CONCURRENT && tree.isInstance(bucket) ? NamedFields.of(tree).get(bucket, "first") : bucket;
  }

  /** A hash that has the same bucket as {@code original}, in an array of this length and as the table grows. */
  int hashLike(int original, int length, int salt) {
    if (bucketing == Bucketing.FOLDED) {
      return length <= IdentityHashes.MOST_BUCKETS ? IdentityHashes.salted(original, salt) : original;
    }
    // A Hashtable divides by another number each time that it grows, and only one hash suits them all.
    if (this == HASHTABLE) {
      return original;
    }
    // Bucketing leaves room for a table to grow fourfold.
    int roomy = bucketing == Bucketing.REMAINDER ? length : Math.max(length, IdentityHashes.MOST_BUCKETS / 4);
    int other = bucketing.anotherHash(original, roomy, salt);
    // To the JVM, 0 means no hash. To Hashes, the salted one means that no table has a claim on the key yet.
    return other == 0 || other == IdentityHashes.salted(original, salt) ? original : other;
  }
}
