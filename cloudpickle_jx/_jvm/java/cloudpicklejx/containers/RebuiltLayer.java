package cloudpicklejx.containers;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Bucketing;
import cloudpicklejx.codec.Fields;
import cloudpicklejx.codec.Held;
import cloudpicklejx.codec.Layer;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.codec.Suspect;
import cloudpicklejx.codec.Suspects;
import cloudpicklejx.containers.Contents.Shape;
import cloudpicklejx.statics.Elements;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Writes a container's {@link Contents}, and builds it again from them.
 *
 * <p>A new container is built through the public API and its fields are moved into the shell. So
 * the shell keeps its identity, and no method that a subclass overrides is called.
 */
final class RebuiltLayer extends Layer {
  /** Cached views point at the container that made them, so they never move. */
  private static final Set<String> VIEWS = Set.of("keySet", "values", "entrySet", "descendingMap");
  private static final int DEFAULT_CAPACITY = 16;
  private static final int ACCESS_ORDER = 1;
  private static final int HAS_CROWDED_BINS = 2;
  /** Stands among the items for an object that a cycle has not made yet. */
  private static final Object MISSING = new Object();

  private final Shape shape;
  /** How many items make an entry. */
  private final int stride;
  private final List<InstanceField> state = new ArrayList<>();
  /** Each is null in a container that lacks it. */
  private final InstanceField table;
  private final InstanceField plannedCapacity;
  private final InstanceField loadFactor;
  private final InstanceField accessOrder;
  private final InstanceField comparator;
  private final CrowdedBins bins;

  RebuiltLayer(Class<?> owner, Shape shape) {
    super(owner, Kind.CONTAINER);
    this.shape = shape;
    stride = Map.class.isAssignableFrom(owner) ? 2 : 1;
    for (InstanceField field : InstanceField.allOf(owner)) {
      if (!VIEWS.contains(field.name)) {
        state.add(field);
      }
    }
    Fields fields = new Fields(state);
    table = shape == Shape.MAP_OF ? null : fields.named("table");
    plannedCapacity = fields.named(shape == Shape.CONCURRENT_HASH_MAP ? "sizeCtl" : "threshold");
    loadFactor = fields.named("loadFactor");
    accessOrder = fields.named("accessOrder");
    comparator = fields.named("comparator");
    bins = shape.bucketing() == Bucketing.FOLDED ? new CrowdedBins(owner) : null;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    Contents contents = contentsOf(object);
    boolean hasBins = contents.crowded != null && !out.isForDigest();
    out.data.writeCount(contents.items.length);
    out.data.writeCount(out.isForDigest() ? 0 : contents.capacity);
    out.data.writeBits(out.isForDigest() ? 0 : Float.floatToIntBits(contents.loadFactor), 4);
    out.data.writeCount((contents.accessOrder ? ACCESS_ORDER : 0) | (hasBins ? HAS_CROWDED_BINS : 0));
    if (hasBins) {
      out.data.write(contents.crowded, 0, contents.crowded.length);
    }
    if (shape.bucketing() != null && !out.isForDigest()) {
      out.keepBuckets(object, contents.items, shape.bucketing(), contents.capacity);
    }
    out.writeReference(contents.comparator);
    if (shape.isUnordered()) {
      out.writeUnordered(contents.items, stride);
    } else {
      out.writeReferences(contents.items, contents.items.length);
    }
  }

  @SuppressWarnings("unchecked")
  private Contents contentsOf(Object container) {
    Contents contents = new Contents(shape);
    contents.items = itemsOf(container);
    if (shape == Shape.IDENTITY_HASH_MAP) {
      Object[] slots = (Object[]) table.get(container);
      contents.capacity = slots.length / 2;
      Collections.rotate(Arrays.asList(contents.items), -wrappedItems(slots));
    } else if (table != null) {
      Object[] heads = (Object[]) table.get(container);
      int capacity = heads != null ? heads.length : (int) plannedCapacity.bits(container);
      contents.capacity = capacity > 0 ? capacity : DEFAULT_CAPACITY;
      contents.crowded = bins == null ? null : bins.describe(container, contents.items);
    }
    contents.loadFactor =
        loadFactor == null ? contents.loadFactor : Float.intBitsToFloat((int) loadFactor.bits(container));
    contents.accessOrder = accessOrder != null && accessOrder.bits(container) != 0;
    contents.comparator = comparator == null ? null : (Comparator<Object>) comparator.get(container);
    return contents;
  }

  /**
   * An IdentityHashMap puts a key in the next free slot, and goes on at its start when it reaches its end. Returns
   * how many items may have got there so. They have to go in last to get there again.
   */
  private static int wrappedItems(Object[] slots) {
    int count = 0;
    while (slots[slots.length - 2] != null && slots[count] != null) {
      count += 2;
    }
    return count;
  }

  private Object[] itemsOf(Object container) {
    if (shape != Shape.HASHTABLE) {
      return Elements.of(withoutOverrides(container));
    }
    synchronized (container) {
      return Elements.of(withoutOverrides(container));
    }
  }

  /** The same entries behind the JDK's own methods. */
  private Object withoutOverrides(Object container) {
    if (container.getClass() == owner) {
      return container;
    }
    Object twin = move(container, Access.allocate(owner));
    if (shape == Shape.WEAK_HASH_MAP) {
      // With the original's queue, the twin would drop the collected keys and only its own size would know.
      InstanceField.find(owner, "queue").set(twin, new ReferenceQueue<>());
    }
    return twin;
  }

  private Object move(Object from, Object to) {
    for (InstanceField field : state) {
      field.copy(from, to);
    }
    return to;
  }

  @Override
  public void fill(Object shell, RecordReader in) {
    in.skipReferences(readHeader(in, new Contents(shape)) + 1);
  }

  private int readHeader(RecordReader in, Contents contents) {
    int count = in.readCount();
    contents.capacity = in.readCount();
    contents.loadFactor = Float.intBitsToFloat((int) in.readBits(4));
    int flags = in.readCount();
    contents.accessOrder = (flags & ACCESS_ORDER) != 0;
    contents.crowded = (flags & HAS_CROWDED_BINS) == 0 ? null : bins.read(in, count);
    return count;
  }

  @Override
  @SuppressWarnings("unchecked")
  public void finish(Object shell, RecordReader in) {
    Contents contents = new Contents(shape);
    Object[] items = contents.items = new Object[readHeader(in, contents)];
    contents.comparator = (Comparator<Object>) in.take();
    Rebuild rebuild = new Rebuild(shell, contents);
    // Under the JDK's streams, the hook of a value in a cycle with its map finds the entries that came before it.
    boolean fillsInView = in.isHeldBack() && stride == 2 && shape != Shape.MAP_OF;
    if (fillsInView) {
      move(contents.build(new Object[0]), shell);
    }
    boolean isFinal = contents.comparator == null;
    int shown = 0;
    for (int i = 0; i < items.length; i++) {
      boolean isKey = i % stride == 0 && shape != Shape.LIST_OF;
      isFinal &= !isKey || in.nextIsValue();
      items[i] = MISSING;
      isFinal &= in.takeInto(items, i, isKey);
      if (fillsInView && !isKey) {
        shown += show(shell, items[i - 1], items[i]);
      }
    }
    if (fillsInView && itemsOf(shell).length != 2 * shown) {
      // A hook has added or removed entries, and those changes stand.
      rebuild.keepPresentContents();
      in.watch(rebuild);
    } else if (isFinal) {
      Suspects.require(rebuild);
    } else {
      in.watch(rebuild);
    }
  }

  /** Lets the hooks of later entries find an earlier one. Returns by how much the map has grown. */
  @SuppressWarnings("unchecked")
  private int show(Object shell, Object key, Object value) {
    Map<Object, Object> map = (Map<Object, Object>) withoutOverrides(shell);
    int before = map.size();
    try {
      if (key != MISSING && value != MISSING) {
        map.put(key, value);
        move(map, shell);
      }
    } catch (RuntimeException e) {
      // The key is unfinished. It goes in when the map is built for good.
    }
    return map.size() - before;
  }

  @Override
  public boolean needsFinish() {
    return true;
  }

  private final class Rebuild extends Suspect {
    private final Contents contents;
    /** The items as the last build left them, or null. If they differ now, a hook has been at work. */
    private Object[] asBuilt;

    Rebuild(Object shell, Contents contents) {
      super(shell);
      this.contents = contents;
    }

    void keepPresentContents() {
      holdsAll = true;
    }

    @Override
    protected boolean isSound() {
      return contents.isSound(withoutOverrides(container));
    }

    @Override
    protected void remember() {
      asBuilt = itemsOf(container);
    }

    @Override
    protected boolean rebuild() {
      if (holdsAll && !Held.areSame(asBuilt, itemsOf(container))) {
        contents.items = itemsOf(container);
        contents.crowded = null;
      }
      holdsAll = false;
      if (isAnyMissing()) {
        return false;
      }
      return contents.crowded != null && adopt(bins.build(contents)) || adopt(contents.build(contents.items));
    }

    @Override
    protected boolean buildWithEqualKeys() {
      return !isAnyMissing() && adopt(EqualKeys.build(contents, stride));
    }

    private boolean isAnyMissing() {
      for (Object item : contents.items) {
        if (item == MISSING) {
          return true;
        }
      }
      return false;
    }

    private boolean adopt(Object fresh) {
      if (fresh != null && fresh.getClass() != owner) {
        throw LoadFailure.ofJdk("this JDK builds no " + owner.getName() + " of that size");
      }
      if (fresh != null) {
        move(fresh, container);
      }
      return fresh != null;
    }
  }
}
