package cloudpicklejx.iterators;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.NamedFields;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * An iterator or sublist of a collection that keeps its order. It is copied field by field, except that
 * what points into the collection's storage is written as a position, and found again after the load.
 */
public final class OrderedIteratorCodec extends Codec {
  private static final Set<String> BASE_CLASSES =
      Set.of(
          "java.util.AbstractList$Itr",
          "java.util.AbstractList$SubList",
          "java.util.ArrayDeque$DeqIterator",
          "java.util.LinkedHashMap$LinkedHashIterator",
          "java.util.LinkedList$ListItr",
          "java.util.PriorityQueue$Itr",
          "java.util.TreeMap$NavigableSubMap$SubMapIterator",
          "java.util.TreeMap$PrivateEntryIterator",
          "java.util.Vector$Itr",
          "java.util.concurrent.ConcurrentLinkedQueue$Itr",
          "java.util.concurrent.ConcurrentSkipListMap$Iter",
          "java.util.concurrent.ConcurrentSkipListMap$SubMap$SubMapIter",
          "java.util.concurrent.LinkedBlockingDeque$AbstractItr",
          "java.util.concurrent.LinkedBlockingQueue$Itr");

  // How a field is written. The numbers are part of the format.
  private static final int BITS = 0;
  private static final int REFERENCE = 1;
  private static final int NODE = 2;
  private static final int KEY_OF_NODE = 3;
  private static final int RING_INDEX = 4;
  private static final int MOD_COUNT = 5;
  private static final int NOT_FOUND = -1;

  private final NamedFields fields;

  public OrderedIteratorCodec(Class<?> type) {
    super(type);
    fields = NamedFields.of(type);
  }

  public static boolean covers(Class<?> type) {
    return BASE_CLASSES.contains(type.getName())
        || type.getSuperclass() != null && BASE_CLASSES.contains(type.getSuperclass().getName());
  }

  @Override
  public void write(Object iterator, RecordWriter out) {
    Storage storage = new Storage(iterator);
    String count = iterator instanceof List ? "modCount" : "expectedModCount";
    boolean failsFast = fields.has(count);
    boolean outdated = failsFast && fields.bits(iterator, count) != storage.modCount();
    for (String name : fields.names()) {
      InstanceField field = fields.field(name);
      Object held = field.width == 0 ? field.get(iterator) : null;
      long bits = field.width == 0 ? 0 : field.bits(iterator);
      if (held != null && storage.isSkipListHead(held)) {
        continue; // Its iterators start with that as the last one returned, which means none.
      } else if (name.equals(count)) {
        writeField(out, name, MOD_COUNT, outdated ? 1 : 0);
      } else if (storage.isRing() && (name.equals("cursor") || name.equals("lastRet") && bits >= 0)) {
        int position = storage.shift((int) bits, -1);
        boolean isBeforeFirst = type.getSimpleName().startsWith("Descending") && position >= storage.size();
        writeField(out, name, RING_INDEX, isBeforeFirst ? -1 : position);
      } else if (name.equals("fenceKey")) {
        writeField(out, name, KEY_OF_NODE, positionOf(held, true, storage));
      } else if (held != null && isNode(field)) {
        int position = positionOf(held, false, storage);
        if (position == NOT_FOUND && !failsFast) {
          throw new Refusal("the iterator stands at an element that has been removed since");
        }
        writeField(out, name, NODE, position);
      } else if (held != null) {
        writeField(out, name, REFERENCE, 0);
        out.writeReference(held);
      } else if (bits != 0) {
        // Leaving out what is zero lets a stream cross to a JDK that lacks the field.
        writeField(out, name, BITS, (int) bits);
      }
    }
    out.data.writeString("");
  }

  private static boolean isNode(InstanceField field) {
    return field.type().getName().matches(".*\\$(Node|Entry)");
  }

  private static int positionOf(Object wanted, boolean byKey, Storage storage) {
    List<Object> nodes = storage.nodes();
    for (int i = 0; i < nodes.size(); i++) {
      if ((byKey ? ((Map.Entry<?, ?>) nodes.get(i)).getKey() : nodes.get(i)) == wanted) {
        return i;
      }
    }
    return NOT_FOUND;
  }

  private static void writeField(RecordWriter out, String name, int kind, int value) {
    out.data.writeString(name);
    out.data.writeCount(kind);
    out.data.writeBits(value, 4);
  }

  @Override
  public Object create(RecordReader in) {
    return Access.allocate(type);
  }

  @Override
  public void fill(Object shell, RecordReader in) {
    for (String name = in.readString(); !name.isEmpty(); name = in.readString()) {
      int kind = in.readCount();
      int value = (int) in.readBits(4);
      if (kind == BITS) {
        fields.setBits(shell, name, value);
      } else if (kind == REFERENCE) {
        for (InstanceField field : fields.all(name)) {
          in.copy().link(shell, field);
        }
        in.skipReferences(1);
      }
    }
  }

  @Override
  public boolean needsFinish() {
    return true;
  }

  @Override
  public Object finish(Object shell, RecordReader in) {
    RecordReader later = in.copy();
    in.prepareAll();
    in.afterContainers(() -> {
      Storage storage = new Storage(shell);
      for (String name = later.readString(); !name.isEmpty(); name = later.readString()) {
        pointInto(storage, shell, name, later.readCount(), (int) later.readBits(4));
      }
    });
    return shell;
  }

  /** Sets a field, if it is one that depends on the loaded collection. */
  private void pointInto(Storage storage, Object iterator, String name, int kind, int value) {
    if (kind == MOD_COUNT) {
      fields.setBits(iterator, name, storage.modCount() - value);
    } else if (kind == RING_INDEX) {
      fields.setBits(iterator, name, storage.shift(value, 1));
    } else if (kind == NODE) {
      // An outdated iterator only asks whether it has a node, and throws before it looks inside.
      Class<?> nodeClass = fields.field(name).type();
      fields.set(iterator, name, value == NOT_FOUND ? Access.allocate(nodeClass) : storage.nodes().get(value));
    } else if (kind == KEY_OF_NODE && value == NOT_FOUND) {
      fields.set(iterator, name, NamedFields.constant(TreeMap.class, "UNBOUNDED"));
    } else if (kind == KEY_OF_NODE) {
      fields.set(iterator, name, ((Map.Entry<?, ?>) storage.nodes().get(value)).getKey());
    }
  }
}
