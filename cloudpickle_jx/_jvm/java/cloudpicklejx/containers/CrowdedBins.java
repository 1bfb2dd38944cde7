package cloudpicklejx.containers;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.NamedFields;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.Output;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * The bins of a HashMap or a ConcurrentHashMap that hold many keys, node by node.
 *
 * <p>Such a bin becomes a tree, and its order then depends on the map's whole history. Inserting the keys
 * again would give another order, now and after each later insertion.
 *
 * <p>A record has a count of bins. Each is its index, the position of its first entry among the map's, its length,
 * whether it is a tree, and each node's hash. A tree's node also has three links, as positions from 1, and its colour.
 */
final class CrowdedBins {
  /** Inserting this many keys into one bin may make it a tree, or make the table grow. */
  private static final int CROWD = 8;
  private static final int TREE_BIN_HASH = -2;
  private static final List<String> TREE_LINKS = List.of("parent", "left", "right");

  private final Class<?> mapClass;
  private final Class<?> nodeClass;
  private final Class<?> treeNodeClass;
  private final NamedFields fields;
  private final InstanceField table;
  private final InstanceField next;

  CrowdedBins(Class<?> mapClass) {
    this.mapClass = mapClass;
    nodeClass = nested("Node");
    treeNodeClass = nested("TreeNode");
    fields = NamedFields.of(treeNodeClass);
    table = InstanceField.find(mapClass, "table");
    next = fields.field("next");
  }

  private Class<?> nested(String name) {
    return Classes.lookUp(mapClass.getName() + "$" + name);
  }

  /** What a record has of the map's bins. Null if none is crowded, or the map has changed since its items were read. */
  byte[] describe(Object map, Object[] items) {
    // A tree that has lost nodes may be as small as two.
    Object[] heads = items.length < 4 ? null : (Object[]) table.get(map);
    Output bins = new Output(0);
    int count = 0;
    for (int index = 0, entries = 0; heads != null && index < heads.length; index++) {
      Object first = firstNodeOf(heads[index]);
      int length = 0;
      for (Object node = first; node != null; node = next.get(node)) {
        length++;
      }
      if (length >= CROWD || first != null && first.getClass() == treeNodeClass) {
        count++;
        bins.writeCount(index);
        bins.writeCount(entries);
        if (!writeNodes(first, items, 2 * entries, bins)) {
          return null;
        }
      }
      entries += length;
    }
    if (count == 0) {
      return null;
    }
    Output all = new Output();
    all.writeCount(count);
    all.write(bins.buffer(), 0, bins.size());
    return all.toArray();
  }

  /** A ConcurrentHashMap keeps a tree behind a node of its own, and has other such nodes while it grows. */
  private Object firstNodeOf(Object head) {
    boolean isEntry = head == null || head.getClass() == nodeClass || head.getClass() == treeNodeClass;
    InstanceField first = isEntry ? null : InstanceField.find(head.getClass(), "first");
    return isEntry ? head : first == null ? null : first.get(head);
  }

  private boolean writeNodes(Object first, Object[] items, int at, Output out) {
    List<Object> nodes = new ArrayList<>();
    Map<Object, Integer> positions = new IdentityHashMap<>();
    for (Object node = first; node != null; node = next.get(node), at += 2) {
      if (at >= items.length || fields.get(node, "key") != items[at]) {
        return false;
      }
      nodes.add(node);
      positions.put(node, nodes.size());
    }
    boolean isTree = first.getClass() == treeNodeClass;
    out.writeCount(nodes.size());
    out.writeCount(isTree ? 1 : 0);
    for (Object node : nodes) {
      out.writeBits(fields.bits(node, "hash"), 4);
      if (isTree) {
        TREE_LINKS.forEach(link -> out.writeCount(positions.getOrDefault(fields.get(node, link), 0)));
        out.writeCount((int) fields.bits(node, "red"));
      }
    }
    return true;
  }

  /** Moves past what {@link #describe} gave, and returns that. */
  byte[] read(Input in, int itemCount) {
    int start = in.position;
    readBins(in, new Object[itemCount]);
    return Arrays.copyOfRange(in.bytes, start, in.position);
  }

  /** The map with these bins as they were, or null if its keys hash otherwise now. */
  @SuppressWarnings("unchecked")
  Object build(Contents contents) {
    Object[] others = contents.items.clone();
    Map<Integer, Object> heads = readBins(new Input(contents.crowded), others);
    Map<Object, Object> map = (Map<Object, Object>) contents.build(Arrays.stream(others).filter(each -> each != this).toArray());
    if (map == null) {
      return null;
    }
    if (map.isEmpty()) {
      // The table is made at the first insertion.
      map.put(this, this);
      map.remove(this);
    }
    Object[] bins = (Object[]) table.get(map);
    if (bins.length != contents.capacity || heads.keySet().stream().anyMatch(index -> bins[index] != null)) {
      return null;
    }
    heads.forEach((index, head) -> bins[index] = head);
    InstanceField.find(mapClass, mapClass == HashMap.class ? "size" : "baseCount").setBits(map, others.length / 2);
    return Contents.findsEveryKey(map) ? map : null;
  }

  /** Makes the nodes, and returns each bin's head by its index. This object marks the items that they have taken. */
  private Map<Integer, Object> readBins(Input in, Object[] items) {
    Map<Integer, Object> heads = new HashMap<>();
    for (int left = in.readCount(); left > 0; left--) {
      heads.put(in.readCount(), readNodes(in, items, 2 * in.readCount()));
    }
    return heads;
  }

  private Object readNodes(Input in, Object[] items, int at) {
    // The first and the last of these stand for no node.
    Object[] nodes = new Object[in.readCount() + 2];
    boolean isTree = in.readCount() != 0;
    for (int i = 1; i < nodes.length - 1; i++) {
      nodes[i] = Access.allocate(isTree ? treeNodeClass : nodeClass);
    }
    Object root = null;
    for (int i = 1; i < nodes.length - 1; i++, at += 2) {
      Object node = nodes[i];
      fields.setBits(node, "hash", in.readBits(4));
      fields.set(node, "key", items[at]);
      fields.set(node, mapClass == HashMap.class ? "value" : "val", items[at + 1]);
      items[at] = items[at + 1] = this;
      next.set(node, nodes[i + 1]);
      if (isTree) {
        fields.set(node, "prev", nodes[i - 1]);
        TREE_LINKS.forEach(link -> fields.set(node, link, nodes[in.readCount()]));
        fields.setBits(node, "red", in.readCount());
        root = fields.get(node, "parent") == null ? node : root;
      }
    }
    if (!isTree || mapClass == HashMap.class) {
      return nodes[1];
    }
    Object head = Access.allocate(nested("TreeBin"));
    NamedFields ofHead = NamedFields.of(head.getClass());
    ofHead.setBits(head, "hash", TREE_BIN_HASH);
    ofHead.set(head, "root", root);
    ofHead.set(head, "first", nodes[1]);
    return head;
  }
}
