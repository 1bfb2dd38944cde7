package cloudpicklejx.copy;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;

/** The part that a class's objects play in remembering the hashes of others. */
final class HashRole {
  enum Kind {
    NONE,
    /** A node of a HashMap or ConcurrentHashMap, whose key stays in its bucket if its hash is salted. */
    NODE,
    /** The array of such nodes. */
    BUCKETS,
    /** A node whose place depends on all the bits of its key's hash. */
    EXACT_NODE,
    /** A table with no nodes, whose keys and values alternate in one array. */
    PAIRS,
    /** The same, with keys only. */
    KEYS,
    /** An application's class whose code hashes other objects. */
    KEEPER
  }

  static final HashRole NONE = new HashRole(Kind.NONE, null, null);

  final Kind kind;
  /** A node's key, or a table's array. */
  final InstanceField keys;
  /** Where a node of a HashMap or ConcurrentHashMap has its key's hash. */
  final InstanceField hash;

  private HashRole(Kind kind, InstanceField keys, InstanceField hash) {
    this.kind = kind;
    this.keys = keys;
    this.hash = hash;
  }

  static HashRole of(Class<?> type) {
    if (CodeFacts.mayKeepHashes(type)) {
      return new HashRole(Kind.KEEPER, null, null);
    }
    Class<?> base = type;
    while (!Jdk.owns(base) && !base.isArray()) {
      base = base.getSuperclass();
    }
    switch (base.getTypeName()) {
      case "java.util.HashMap$Node":
      case "java.util.LinkedHashMap$Entry":
      case "java.util.concurrent.ConcurrentHashMap$Node":
        return new HashRole(Kind.NODE, field(base, "key"), field(base, "hash"));
      case "java.util.HashMap$Node[]":
      case "java.util.concurrent.ConcurrentHashMap$Node[]":
        return new HashRole(Kind.BUCKETS, null, null);
      case "java.util.HashMap$TreeNode":
      case "java.util.concurrent.ConcurrentHashMap$TreeNode":
      case "java.util.Hashtable$Entry":
        return new HashRole(Kind.EXACT_NODE, field(base, "key"), null);
      case "java.util.WeakHashMap$Entry":
        return new HashRole(Kind.EXACT_NODE, field(base, "referent"), null);
      case "java.util.IdentityHashMap":
      case "java.util.ImmutableCollections$MapN":
        return new HashRole(Kind.PAIRS, field(base, "table"), null);
      case "java.util.ImmutableCollections$SetN":
        return new HashRole(Kind.KEYS, field(base, "elements"), null);
      default:
        return NONE;
    }
  }

  private static InstanceField field(Class<?> type, String name) {
    return InstanceField.allOf(type).stream().filter(each -> each.name.equals(name)).findFirst().orElseThrow();
  }
}
