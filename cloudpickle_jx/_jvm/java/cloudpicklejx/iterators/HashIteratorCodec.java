package cloudpicklejx.iterators;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.NamedFields;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Writes an iterator over a hash table as the keys that it has left, for a {@link ResumedIterator}. */
public final class HashIteratorCodec extends Codec {
  public static final String NAME = "#hash-iterator";
  public static final Codec INSTANCE = new HashIteratorCodec();

  private static final Set<String> BASE_CLASSES =
      Set.of(
          "java.util.HashMap$HashIterator",
          "java.util.Hashtable$Enumerator",
          "java.util.IdentityHashMap$IdentityHashMapIterator",
          "java.util.WeakHashMap$HashIterator",
          "java.util.concurrent.ConcurrentHashMap$BaseIterator");
  private static final InstanceField MAP = InstanceField.find(ResumedIterator.class, "map");

  private HashIteratorCodec() {
    super(NAME);
  }

  public static boolean covers(Class<?> type) {
    return type == ResumedIterator.class
        || BASE_CLASSES.contains(type.getName())
        || type.getSuperclass() != null && BASE_CLASSES.contains(type.getSuperclass().getName())
        || isOverImmutable(type);
  }

  /** Set.of and Map.of are shuffled anew in each JVM. */
  private static boolean isOverImmutable(Class<?> type) {
    return Iterator.class.isAssignableFrom(type)
        && type.getName().matches("java.util.ImmutableCollections.(Set|Map).*");
  }

  @Override
  public void write(Object object, RecordWriter out) throws ReflectiveOperationException {
    ResumedIterator rest = object instanceof ResumedIterator ? (ResumedIterator) object : restOf(object);
    out.writeReference(rest.map);
    out.data.writeCount(rest.yields);
    out.data.writeCount(rest.canRemove ? 1 : 0);
    out.data.writeCount(rest.failsFast ? 1 : 0);
    out.data.writeCount(rest.isOutdated() ? 1 : 0);
    out.data.writeCount(rest.keys.length - rest.next + 1);
    out.writeReference(rest.canRemove ? rest.keys[rest.next - 1] : null);
    for (int i = rest.next; i < rest.keys.length; i++) {
      out.writeReference(rest.keys[i]);
    }
  }

  private static ResumedIterator restOf(Object iterator) throws ReflectiveOperationException {
    ResumedIterator rest = new ResumedIterator();
    List<Object> keys = new ArrayList<>();
    keys.add(null);
    Class<?> type = iterator.getClass();
    Iterator<?> twin = isOverImmutable(type) ? (Iterator<?>) InstanceField.shallowCopy(iterator) : overKeys(iterator, rest, keys);
    if (!rest.isOutdated()) {
      while (twin.hasNext()) {
        keys.add(twin.next());
      }
    } else if (twin.hasNext()) {
      keys.add(null); // Never returned: next() throws.
    }
    rest.keys = keys.toArray();
    return rest;
  }

  /** Notes the iterator's state, and returns another that stands at the same place and yields keys. */
  private static Iterator<?> overKeys(Object iterator, ResumedIterator rest, List<Object> keys)
      throws ReflectiveOperationException {
    NamedFields fields = NamedFields.of(iterator.getClass());
    rest.map = fields.get(iterator, fields.has("map") ? "map" : "this$0");
    Class<?> base = HashTables.baseOf(rest.map);
    Object twin;
    if (base == Hashtable.class) {
      rest.yields = (int) fields.bits(iterator, "type");
      rest.failsFast = fields.bits(iterator, "iterator") != 0;
      twin = InstanceField.shallowCopy(iterator);
      fields.setBits(twin, "type", ResumedIterator.KEYS);
      if (!rest.failsFast) {
        fields.setBits(twin, "expectedModCount", HashTables.modCount(rest.map));
      }
    } else {
      rest.yields =
          List.of("KeyIterator", "ValueIterator", "EntryIterator").indexOf(iterator.getClass().getSimpleName());
      rest.failsFast = base != ConcurrentHashMap.class;
      twin = InstanceField.shallowCopy(iterator, Class.forName(base.getName() + "$KeyIterator"));
    }
    rest.expectedModCount = rest.failsFast ? (int) fields.bits(iterator, "expectedModCount") : 0;
    if (base == IdentityHashMap.class) {
      int index = (int) fields.bits(iterator, "lastReturnedIndex");
      rest.canRemove = index >= 0;
      Object key = index < 0 ? null : ((Object[]) fields.get(iterator, "traversalTable"))[index];
      keys.set(0, key == NamedFields.constant(base, "NULL_KEY") ? null : key);
    } else {
      Object last = fields.get(iterator, base == HashMap.class ? "current" : "lastReturned");
      rest.canRemove = last != null;
      keys.set(0, last == null ? null : ((Map.Entry<?, ?>) last).getKey());
    }
    if (base == ConcurrentHashMap.class) {
      detachStack(twin);
    }
    return (Iterator<?>) twin;
  }

  /** Once its table has grown, a ConcurrentHashMap's iterator keeps a stack, which going on would change. */
  private static void detachStack(Object twin) {
    NamedFields.of(twin.getClass()).set(twin, "spare", null);
    Object holder = twin;
    for (String link = "stack"; holder != null; link = "next") {
      NamedFields fields = NamedFields.of(holder.getClass());
      Object frame = fields.get(holder, link);
      Object own = frame == null ? null : InstanceField.shallowCopy(frame);
      fields.set(holder, link, own);
      holder = own;
    }
  }

  @Override
  public Object create(RecordReader in) {
    return new ResumedIterator();
  }

  @Override
  public void fill(Object shell, RecordReader in) {
    ResumedIterator iterator = (ResumedIterator) shell;
    in.link(iterator, MAP);
    iterator.yields = in.readCount();
    iterator.canRemove = in.readCount() != 0;
    iterator.failsFast = in.readCount() != 0;
    iterator.expectedModCount = in.readCount();
    iterator.keys = new Object[in.readCount()];
    in.linkElements(iterator.keys, 0, iterator.keys.length);
  }

  @Override
  public boolean needsFinish() {
    return true;
  }

  @Override
  public Object finish(Object shell, RecordReader in) {
    ResumedIterator iterator = (ResumedIterator) shell;
    boolean outdated = iterator.expectedModCount != 0;
    in.prepareAll();
    if (iterator.failsFast) {
      in.afterContainers(() -> iterator.expectedModCount = HashTables.modCount(iterator.map) - (outdated ? 1 : 0));
    }
    return iterator;
  }
}
