package cloudpicklejx.containers;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.Output;
import cloudpicklejx.objects.Fields;
import cloudpicklejx.objects.Layer;
import cloudpicklejx.read.RecordReader;
import cloudpicklejx.write.RecordWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Writes and rebuilds a {@link Table}.
 *
 * <p>A new container is built through the public API and its fields are moved into the shell. So
 * the shell keeps its identity, and no method that a subclass overrides is called.
 */
public final class TableLayer extends Layer {
  /** Cached views point at the container that made them, so they never move. */
  private static final Set<String> VIEWS = Set.of("keySet", "values", "entrySet", "descendingMap");

  private static final int DEFAULT_CAPACITY = 16;

  private final Table.Kind kind;
  private final List<InstanceField> state = new ArrayList<>();
  /** The map inside a HashSet; null in other containers, as are the fields that they lack. */
  private final InstanceField backingMap;
  private final InstanceField buckets;
  private final InstanceField plannedCapacity;
  private final InstanceField loadFactor;
  private final InstanceField accessOrder;
  private final InstanceField comparator;

  public TableLayer(Class<?> owner, Table.Kind kind) {
    super(owner);
    this.kind = kind;
    for (InstanceField slot : InstanceField.allOf(owner)) {
      if (!VIEWS.contains(slot.name)) {
        state.add(slot);
      }
    }
    backingMap = HashSet.class.isAssignableFrom(owner) ? InstanceField.find(HashSet.class, "map") : null;
    Fields fields = new Fields(backingMap == null ? state : InstanceField.allOf(HashMap.class));
    buckets = kind == Table.Kind.MAP_OF ? null : named(fields, "table");
    plannedCapacity = named(fields, kind == Table.Kind.CONCURRENT_HASH_MAP ? "sizeCtl" : "threshold");
    loadFactor = named(fields, "loadFactor");
    accessOrder = named(fields, "accessOrder");
    comparator = named(fields, "comparator");
  }

  private static InstanceField named(Fields fields, String name) {
    int index = fields.indexOf(name);
    return index < 0 ? null : fields.slots[index];
  }

  @Override
  public void write(Object object, RecordWriter out) {
    Object table = backingMap == null ? object : backingMap.get(object);
    Object[] items = contents(object);
    out.data.writeCount(items.length);
    out.data.writeCount(capacity(table));
    out.data.writeBits(loadFactor == null ? Float.floatToIntBits(0.75f) : loadFactor.bits(table), 4);
    out.data.writeCount(accessOrder == null ? 0 : (int) accessOrder.bits(table));
    out.writeReference(comparator == null ? null : comparator.get(table));
    out.writeReferences(items, items.length);
  }

  private int capacity(Object table) {
    if (buckets == null) {
      return 0;
    }
    Object[] allocated = (Object[]) buckets.get(table);
    int capacity = allocated != null ? allocated.length : (int) plannedCapacity.bits(table);
    return capacity > 0 ? capacity : DEFAULT_CAPACITY;
  }

  private Object[] contents(Object container) {
    if (kind != Table.Kind.HASHTABLE) {
      return Table.itemsOf(withoutOverrides(container));
    }
    synchronized (container) {
      return Table.itemsOf(withoutOverrides(container));
    }
  }

  @Override
  public void fill(Object shell, RecordReader in) {
    in.skipReferences(readHeader(in, new Table()) + 1);
  }

  @Override
  @SuppressWarnings("unchecked")
  public void finish(Object shell, RecordReader in) {
    Table table = new Table();
    table.items = new Object[readHeader(in, table)];
    table.comparator = (Comparator<Object>) in.take();
    int stride = shell instanceof Map ? 2 : 1;
    boolean plainKeys = table.comparator == null;
    for (int i = 0; i < table.items.length; i++) {
      plainKeys &= i % stride != 0 || in.nextIsValue();
      table.items[i] = in.take();
    }
    Rebuild rebuild = new Rebuild(shell, table);
    if (plainKeys || kind == Table.Kind.LIST_OF) {
      Suspects.require(rebuild);
    } else {
      in.watch(rebuild);
    }
  }

  private static int readHeader(RecordReader in, Table table) {
    int count = in.readCount();
    table.capacity = in.readCount();
    table.loadFactor = Float.intBitsToFloat((int) in.readBits(4));
    table.accessOrder = in.readCount() != 0;
    return count;
  }

  private Object withoutOverrides(Object container) {
    return container.getClass() == owner ? container : move(container, Access.allocate(owner));
  }

  private Object move(Object from, Object to) {
    for (InstanceField slot : state) {
      slot.copy(from, to);
    }
    return to;
  }

  @Override
  public boolean needsFinish() {
    return true;
  }

  @Override
  public void describe(Output out) {}

  @Override
  public Layer adapt(Input stored) {
    return this;
  }

  private final class Rebuild extends Suspect {
    private final Table table;

    Rebuild(Object shell, Table table) {
      super(shell);
      this.table = table;
    }

    @Override
    public boolean isSound() {
      return table.isSound(withoutOverrides(container));
    }

    @Override
    public boolean rebuild() {
      if (built) {
        // A hook may have changed the container since.
        table.items = contents(container);
      }
      built = false;
      Object fresh = table.build(kind);
      if (fresh != null && fresh.getClass() != owner) {
        throw new LoadFailure("this JDK builds no " + owner.getName() + " of that size");
      }
      if (fresh != null) {
        move(fresh, container);
      }
      return fresh != null;
    }
  }
}
