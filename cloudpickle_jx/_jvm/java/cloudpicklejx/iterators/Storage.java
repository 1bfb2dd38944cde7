package cloudpicklejx.iterators;

import cloudpicklejx.access.Classes;
import cloudpicklejx.access.NamedFields;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** The inside of a JDK collection that keeps its order through a load, as its iterators see it. */
final class Storage {
  private final Object collection;
  private final Class<?> base;
  private final NamedFields fields;
  private List<Object> nodes;

  Storage(Object iterator) {
    Object outer = NamedFields.of(iterator.getClass()).get(iterator, iterator instanceof List ? "root" : "this$0");
    // The class that the iterator is nested in, which leaves out a subclass's fields of the same names.
    base = Classes.topLevel(iterator.getClass());
    collection = base.isInstance(outer) ? outer : NamedFields.of(outer.getClass()).get(outer, "m");
    fields = NamedFields.of(base);
  }

  int modCount() {
    return (int) fields.bits(collection, "modCount");
  }

  boolean isSkipListHead(Object node) {
    return node.getClass().getName().equals("java.util.concurrent.ConcurrentSkipListMap$Node")
        && NamedFields.of(node.getClass()).get(node, "key") == null;
  }

  boolean isRing() {
    return base == ArrayDeque.class;
  }

  /** Moves an index of an ArrayDeque's array by the place of its first element, forwards or back. */
  int shift(int index, int direction) {
    int length = ((Object[]) fields.get(collection, "elements")).length;
    return Math.floorMod(index + direction * (int) fields.bits(collection, "head"), length);
  }

  int size() {
    return shift((int) fields.bits(collection, "tail"), -1);
  }

  /** The nodes that hold elements, in order. */
  List<Object> nodes() {
    if (nodes == null) {
      nodes = base == TreeMap.class ? new ArrayList<>(HeldEntries.ownEntriesOf(collection)) : nodesOfChain();
    }
    return nodes;
  }

  private List<Object> nodesOfChain() {
    List<Object> found = new ArrayList<>();
    Object node = fields.get(collection, fields.has("first") ? "first" : "head");
    if (base == ConcurrentSkipListMap.class && node != null) {
      node = NamedFields.of(node.getClass()).get(node, "node");
    }
    boolean isConcurrent = base.getPackageName().endsWith("concurrent");
    while (node != null) {
      NamedFields links = NamedFields.of(node.getClass());
      // The concurrent collections keep emptied nodes in their chain.
      if (!isConcurrent || links.get(node, links.has("item") ? "item" : "val") != null) {
        found.add(node);
      }
      Object next = links.get(node, base == LinkedHashMap.class ? "after" : "next");
      node = next == node ? null : next;
    }
    return found;
  }
}
