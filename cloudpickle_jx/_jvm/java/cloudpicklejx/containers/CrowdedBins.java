package cloudpicklejx.containers;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Fields;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.Output;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The bins of a HashMap or a ConcurrentHashMap that hold many keys, node by node.
 *
 * <p>Such a bin becomes a tree, and its order then depends on the map's whole history. Inserting the keys
 * again would give another order, now and after each later insertion.
 */
final class CrowdedBins {
  /** Inserting this many keys into one bin may make it a tree, or make the table grow. */
  private static final int CROWD = 8;
  private static final int TREE_BIN_HASH = -2;
  private static final List<String> TREE_LINKS = List.of("parent", "left", "right");

  private final List<Bin> bins = new ArrayList<>();

  private static final class Bin {
    int index;
    /** The position of its first entry in the map's iteration order. */
    int firstEntry;
    int[] hashes;
    /** For a tree, by node: its three links, as positions in the bin from 1, and whether it is red. Else null. */
    int[][] tree;
  }

  /** The JDK's classes for the nodes of one kind of map. */
  private static final class NodeClasses {
    static final NodeClasses HASHED = new NodeClasses(HashMap.class);
    static final NodeClasses CONCURRENT = new NodeClasses(ConcurrentHashMap.class);

    final Class<?> map;
    final Class<?> node;
    final Class<?> treeNode;
    final Fields fields;
    final InstanceField table;
    final InstanceField next;

    NodeClasses(Class<?> map) {
      this.map = map;
      node = nested("Node");
      treeNode = nested("TreeNode");
      fields = new Fields(InstanceField.allOf(treeNode));
      table = InstanceField.find(map, "table");
      next = fields.named("next");
    }

    static NodeClasses of(Contents.Shape shape) {
      return shape == Contents.Shape.HASH_MAP           ? HASHED
          : shape == Contents.Shape.CONCURRENT_HASH_MAP ? CONCURRENT
                                                        : null;
    }

    Class<?> nested(String name) {
      try {
        return Class.forName(map.getName() + "$" + name);
      } catch (ClassNotFoundException e) {
        throw Access.unchecked(e);
      }
    }

    /** A ConcurrentHashMap keeps a tree behind a node of its own. */
    Object firstOf(Object head) {
      boolean isEntry = head == null || head.getClass() == node || head.getClass() == treeNode;
      InstanceField first = isEntry ? null : InstanceField.find(head.getClass(), "first");
      return isEntry ? head : first == null ? null : first.get(head);
    }
  }

  /** Null if the map has no crowded bin, or has changed since {@code items} were read from it. */
  static CrowdedBins of(Object map, Contents.Shape shape, Object[] items) {
    // A tree that has lost nodes may be as small as two.
    NodeClasses classes = items.length < 4 ? null : NodeClasses.of(shape);
    Object[] table = classes == null ? null : (Object[]) classes.table.get(map);
    CrowdedBins crowded = new CrowdedBins();
    for (int index = 0, entries = 0; table != null && index < table.length; index++) {
      Object first = classes.firstOf(table[index]);
      int length = 0;
      for (Object node = first; node != null; node = classes.next.get(node)) {
        length++;
      }
      boolean isCrowded = length >= CROWD || first != null && first.getClass() == classes.treeNode;
      if (isCrowded && !crowded.add(classes, index, first, entries, items)) {
        return null;
      }
      entries += length;
    }
    return crowded.bins.isEmpty() ? null : crowded;
  }

  private boolean add(NodeClasses classes, int index, Object first, int firstEntry, Object[] items) {
    List<Object> nodes = new ArrayList<>();
    Map<Object, Integer> positions = new IdentityHashMap<>();
    for (Object node = first; node != null; node = classes.next.get(node)) {
      int at = 2 * (firstEntry + nodes.size());
      if (at >= items.length || classes.fields.named("key").get(node) != items[at]) {
        return false;
      }
      nodes.add(node);
      positions.put(node, nodes.size());
    }
    Bin bin = new Bin();
    bin.index = index;
    bin.firstEntry = firstEntry;
    bin.hashes = new int[nodes.size()];
    bin.tree = first.getClass() == classes.treeNode ? new int[nodes.size()][4] : null;
    for (int i = 0; i < nodes.size(); i++) {
      bin.hashes[i] = (int) classes.fields.named("hash").bits(nodes.get(i));
      for (int link = 0; bin.tree != null && link < 3; link++) {
        bin.tree[i][link] = positions.getOrDefault(classes.fields.named(TREE_LINKS.get(link)).get(nodes.get(i)), 0);
        bin.tree[i][3] = (int) classes.fields.named("red").bits(nodes.get(i));
      }
    }
    return bins.add(bin);
  }

  void write(Output out) {
    out.writeCount(bins.size());
    for (Bin bin : bins) {
      out.writeCount(bin.index);
      out.writeCount(bin.firstEntry);
      out.writeCount(bin.hashes.length);
      out.writeCount(bin.tree == null ? 0 : 1);
      for (int i = 0; i < bin.hashes.length; i++) {
        out.writeBits(bin.hashes[i], 4);
        for (int part = 0; bin.tree != null && part < 4; part++) {
          out.writeCount(bin.tree[i][part]);
        }
      }
    }
  }

  static CrowdedBins read(Input in) {
    CrowdedBins crowded = new CrowdedBins();
    for (int left = in.readCount(); left > 0; left--) {
      Bin bin = new Bin();
      bin.index = in.readCount();
      bin.firstEntry = in.readCount();
      bin.hashes = new int[in.readCount()];
      bin.tree = in.readCount() == 0 ? null : new int[bin.hashes.length][4];
      for (int i = 0; i < bin.hashes.length; i++) {
        bin.hashes[i] = (int) in.readBits(4);
        for (int part = 0; bin.tree != null && part < 4; part++) {
          bin.tree[i][part] = in.readCount();
        }
      }
      crowded.bins.add(bin);
    }
    return crowded;
  }

  /** The map with these bins as they were, or null if its keys hash otherwise now. */
  @SuppressWarnings("unchecked")
  Object build(Contents contents) {
    List<Object> others = new ArrayList<>();
    int taken = 0;
    for (Bin bin : bins) {
      others.addAll(Arrays.asList(contents.items).subList(taken, 2 * bin.firstEntry));
      taken = 2 * (bin.firstEntry + bin.hashes.length);
    }
    others.addAll(Arrays.asList(contents.items).subList(taken, contents.items.length));
    Map<Object, Object> map = (Map<Object, Object>) contents.build(others.toArray());
    if (map == null) {
      return null;
    }
    if (map.isEmpty()) {
      // The table is made at the first insertion.
      map.put(this, this);
      map.remove(this);
    }
    NodeClasses classes = NodeClasses.of(contents.shape);
    Object[] table = (Object[]) classes.table.get(map);
    for (Bin bin : bins) {
      if (table.length != contents.capacity || table[bin.index] != null) {
        return null;
      }
      table[bin.index] = headOf(bin, classes, contents.items);
    }
    InstanceField.find(classes.map, classes == NodeClasses.HASHED ? "size" : "baseCount")
        .setBits(map, contents.items.length / 2);
    return Contents.findsEveryKey(map) ? map : null;
  }

  private static Object headOf(Bin bin, NodeClasses classes, Object[] items) {
    Fields fields = classes.fields;
    // Position 0 stands for no node.
    Object[] nodes = new Object[bin.hashes.length + 2];
    for (int i = 1; i <= bin.hashes.length; i++) {
      nodes[i] = Access.allocate(bin.tree == null ? classes.node : classes.treeNode);
    }
    Object root = null;
    for (int i = 0; i < bin.hashes.length; i++) {
      Object node = nodes[i + 1];
      fields.named("hash").setBits(node, bin.hashes[i]);
      fields.named("key").set(node, items[2 * (bin.firstEntry + i)]);
      fields.named(classes == NodeClasses.HASHED ? "value" : "val").set(node, items[2 * (bin.firstEntry + i) + 1]);
      classes.next.set(node, nodes[i + 2]);
      if (bin.tree != null) {
        fields.named("prev").set(node, nodes[i]);
        fields.named("red").setBits(node, bin.tree[i][3]);
        for (int link = 0; link < 3; link++) {
          fields.named(TREE_LINKS.get(link)).set(node, nodes[bin.tree[i][link]]);
        }
        root = bin.tree[i][0] == 0 ? node : root;
      }
    }
    if (bin.tree == null || classes == NodeClasses.HASHED) {
      return nodes[1];
    }
    Class<?> treeBin = classes.nested("TreeBin");
    Object head = Access.allocate(treeBin);
    fields.named("hash").setBits(head, TREE_BIN_HASH);
    InstanceField.find(treeBin, "root").set(head, root);
    InstanceField.find(treeBin, "first").set(head, nodes[1]);
    return head;
  }
}
