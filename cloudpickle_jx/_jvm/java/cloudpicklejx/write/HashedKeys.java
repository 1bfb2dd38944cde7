package cloudpicklejx.write;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.IdentityHashes;
import cloudpicklejx.codec.Bucketing;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.codec.ScalarCodec;
import cloudpicklejx.io.Output;
import cloudpicklejx.objects.Anatomy;
import cloudpicklejx.objects.CachedHash;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** The keys of a dump's hash tables that hash by identity. Their hashes travel, so that the tables keep their order. */
public final class HashedKeys {
  private static final ClassValue<Class<?>> HASHERS =
      new ClassValue<>() {
        @Override
        protected Class<?> computeValue(Class<?> type) {
          return Anatomy.hasherOf(type);
        }
      };

  private final Nodes nodes;
  private final List<Table> tables = new ArrayList<>(0);
  private Map<Class<?>, Boolean> hashesByIdentity;
  private int nodesWritten = 1;

  private static final class Table {
    Object container;
    /** Keys and values in turn. */
    Object[] items;
    Bucketing bucketing;
    int buckets;

    boolean outranks(Table other) {
      return other == null || bucketing.compareTo(other.bucketing) < 0
          || bucketing == other.bucketing && buckets > other.buckets;
    }
  }

  HashedKeys(Nodes nodes) {
    this.nodes = nodes;
  }

  /** @param items keys and values in turn */
  public void note(Object container, Object[] items, Bucketing bucketing, int buckets) {
    int first = 0;
    while (bucketing != Bucketing.LOW_BITS && first < items.length && isScalar(items[first])) {
      first += 2;
    }
    if (first < items.length) {
      Table table = new Table();
      table.container = container;
      table.items = items;
      table.bucketing = bucketing;
      table.buckets = buckets;
      tables.add(table);
    }
  }

  private static boolean isScalar(Object key) {
    return key == null || key instanceof String || key instanceof Integer || ScalarCodec.covers(key.getClass());
  }

  /** Writes the entry for the tables since the last call, if they have such keys. */
  void writeTo(Output out) {
    int firstNode = nodesWritten;
    nodesWritten = nodes.size();
    Map<Integer, Table> deciding = tables.isEmpty() ? Map.of() : decidingTables();
    tables.clear();
    if (!deciding.isEmpty()) {
      addLaterKeys(deciding, firstNode);
      out.writeCount(Records.HASHES);
      out.writeCount(deciding.size());
      deciding.forEach((node, table) -> {
        out.writeCount(node);
        out.writeCount(table.bucketing.ordinal());
        out.writeCount(table.buckets);
        out.writeBits(System.identityHashCode(nodes.object(node)), 4);
      });
    }
  }

  /** By a key's node: the table in which its copy keeps its place. */
  private Map<Integer, Table> decidingTables() {
    Map<Integer, Table> deciding = new HashMap<>();
    for (Table table : tables) {
      for (int i = 0; i < table.items.length; i += 2) {
        int node = nodeIfHashedByIdentity(table.items[i], table);
        if (node != 0 && table.outranks(deciding.get(node))) {
          deciding.put(node, table);
        }
      }
    }
    return deciding;
  }

  /** The other objects of a key's class may be put into its table later, so they keep their buckets too. */
  private void addLaterKeys(Map<Integer, Table> deciding, int firstNode) {
    Map<Class<?>, Table> byClass = new IdentityHashMap<>();
    deciding.forEach((node, table) ->
        byClass.merge(nodes.object(node).getClass(), table, (one, other) -> one.outranks(other) ? one : other));
    byClass.keySet().removeIf(ScalarCodec::covers);
    for (int node = firstNode; node < nodes.size(); node++) {
      Table table = byClass.get(nodes.object(node).getClass());
      if (table != null) {
        deciding.putIfAbsent(node, table);
      }
    }
  }

  private int nodeIfHashedByIdentity(Object key, Table table) {
    int node = key == null ? 0 : nodes.nodeOf(key);
    boolean hasRecord = node != 0 && nodes.codec(node) != ExternalCodec.INSTANCE;
    return hasRecord && (table.bucketing == Bucketing.LOW_BITS || hashesByIdentity(key)) ? node : 0;
  }

  /** An application's hashCode may only call Object's, which one key of its class shows. */
  private boolean hashesByIdentity(Object key) {
    Class<?> hasher = HASHERS.get(key.getClass());
    if (Jdk.owns(hasher)) {
      return hasher == Object.class || hasher == Enum.class;
    }
    hashesByIdentity = hashesByIdentity != null ? hashesByIdentity : new IdentityHashMap<>();
    return hashesByIdentity.computeIfAbsent(key.getClass(), type -> givesIdentityHash(key));
  }

  private static boolean givesIdentityHash(Object key) {
    try {
      return key.hashCode() == System.identityHashCode(key);
    } catch (RuntimeException | StackOverflowError e) {
      return false;
    }
  }

  /** Reports the node of each table whose copy may have another order, with the reason. */
  public void findReordered(BiConsumer<Integer, String> report) {
    Map<Integer, Table> deciding = decidingTables();
    for (Table table : tables) {
      String reason = null;
      for (int i = 0; i < table.items.length && table.items.length > 2 && reason == null; i += 2) {
        reason = table.items[i] == null ? null : whyMoved(table.items[i], table, deciding);
      }
      if (reason != null) {
        report.accept(nodes.nodeOf(table.container), reason);
      }
    }
  }

  /** Null for a key that keeps its place. */
  private String whyMoved(Object key, Table table, Map<Integer, Table> deciding) {
    int node = nodeIfHashedByIdentity(key, table);
    if (node == 0) {
      boolean isRebuilt = nodes.nodeOf(key) == 0 || nodes.codec(nodes.nodeOf(key)) == ExternalCodec.INSTANCE;
      if (isRebuilt) {
        return "a hook, a reducer or Python makes its keys anew, and they may hash otherwise then";
      }
      return CachedHash.holdsIdentity(key) ? "its keys hold objects that hash by identity" : null;
    }
    if (!IdentityHashes.CAN_BE_GIVEN) {
      return "its keys hash by identity, and this JVM lets no copy be given its hash";
    }
    if (nodes.codec(node).isValue() && !(key instanceof String)) {
      return "its keys are constants that hash by identity, and the loader may have hashed its own already";
    }
    return deciding.get(node).bucketing == table.bucketing
        ? null
        : "its keys hash by identity, and keep their place in a hash table of another kind";
  }
}
