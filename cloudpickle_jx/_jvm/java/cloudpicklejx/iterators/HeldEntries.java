package cloudpicklejx.iterators;

import cloudpicklejx.access.Access;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.codec.ScalarCodec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;

/**
 * Finds the maps of the entries that one dump has written.
 *
 * <p>An entry does not know its map, which may come later in the graph or never. So each map is searched once
 * it is written, and a record that nothing refers to ties its entries to it.
 */
public final class HeldEntries {
  public static final String NAME = "#entries-of-map";
  public static final Codec TIE_CODEC = new TieCodec();

  private static final List<Class<?>> BASES =
      List.of(LinkedHashMap.class, HashMap.class, TreeMap.class, Hashtable.class);

  /** By a map's own entry: that map. */
  private final Map<Object, Object> maps = new IdentityHashMap<>();
  /** By a map's own entry: the written entries that stand for it, while the map has not been met. */
  private final Map<Object, List<Object>> untied = new IdentityHashMap<>();
  /** The same, as earlier dumps of one Pickler have left it. */
  private final Map<Object, List<Object>> untiedEarlier;
  /** The objects that the loader has copies of already, until the first entry makes them worth searching. */
  private Collection<Object> earlier;

  private final Map<Object, Tie> tiesByMap = new IdentityHashMap<>();
  private final List<Tie> ties = new ArrayList<>();
  private int nodesSearched = 1;

  /** One map, and some of the written entries that belong to it. */
  public static final class Tie {
    private final List<Object> mapAndEntries = new ArrayList<>();
  }

  public HeldEntries(Collection<Object> earlier, Map<Object, List<Object>> untiedEarlier) {
    this.earlier = earlier;
    this.untiedEarlier = untiedEarlier;
  }

  /** Hands on the entries whose map has not been met, for a later dump that has it. */
  public void leaveUntiedTo(Map<Object, List<Object>> later) {
    untied.forEach((own, written) -> later.computeIfAbsent(own, key -> new ArrayList<>(1)).addAll(written));
  }

  void add(Map.Entry<?, ?> entry) {
    earlier.forEach(object -> ownEntriesOf(object).forEach(each -> maps.put(each, object)));
    earlier = List.of();
    Object own = entry instanceof HeldEntry ? ((HeldEntry) entry).inMap : entry;
    Object map = own == null ? ((HeldEntry) entry).table : maps.get(own);
    if (map != null) {
      tie(map, entry);
    } else if (own != null) {
      untied.computeIfAbsent(own, key -> new ArrayList<>(1)).add(entry);
    }
  }

  /** What is to be written for the nodes since the last call. */
  public List<Tie> takeTies(int nodeCount, IntFunction<Object> objectOfNode) {
    for (; nodesSearched < nodeCount; nodesSearched++) {
      search(objectOfNode.apply(nodesSearched));
    }
    List<Tie> taken = new ArrayList<>(ties);
    ties.clear();
    tiesByMap.clear();
    return taken;
  }

  private void search(Object object) {
    for (Object own : ownEntriesOf(object)) {
      maps.put(own, object);
      List<Object> written = untied.remove(own);
      if (written != null) {
        written.forEach(entry -> tie(object, entry));
      }
      untiedEarlier.getOrDefault(own, List.of()).forEach(entry -> tie(object, entry));
    }
  }

  private void tie(Object map, Object entry) {
    Tie tie = tiesByMap.get(map);
    if (tie == null) {
      tie = new Tie();
      tie.mapAndEntries.add(map);
      tiesByMap.put(map, tie);
      ties.add(tie);
    }
    tie.mapAndEntries.add(entry);
  }

  /** Past whatever a subclass overrides. Empty for an object that is no such map. */
  static Collection<?> ownEntriesOf(Object object) {
    for (int i = 0; object instanceof Map && i < BASES.size(); i++) {
      if (BASES.get(i).isInstance(object)) {
        try {
          return (Collection<?>) Access.declaredMethod(BASES.get(i), "entrySet").invoke(object);
        } catch (Throwable e) {
          throw Access.unchecked(e);
        }
      }
    }
    return List.of();
  }

  private static final class TieCodec extends Codec {
    TieCodec() {
      super(NAME);
    }

    @Override
    public void write(Object object, RecordWriter out) {
      ((Tie) object).mapAndEntries.forEach(out::writeReference);
    }

    @Override
    public Object create(RecordReader in) {
      return this;
    }

    @Override
    public void fill(Object shell, RecordReader in) {
      RecordReader later = in.copy();
      in.afterAll(() -> tieLoaded(later));
    }

    @SuppressWarnings("unchecked") // The entries take whatever the originals took.
    private static void tieLoaded(RecordReader in) {
      Object map = in.take();
      Collection<?> entries = ownEntriesOf(map);
      Map<Object, Map.Entry<Object, Object>> byKey = new IdentityHashMap<>();
      // A later dump of the same Pickler writes values, such as strings, again.
      Map<Object, Map.Entry<Object, Object>> byEqualKey = new HashMap<>();
      for (Object each : entries.isEmpty() && map instanceof Map ? ((Map<?, ?>) map).entrySet() : entries) {
        Map.Entry<Object, Object> own = (Map.Entry<Object, Object>) each;
        (isScalar(own.getKey()) ? byEqualKey : byKey).put(own.getKey(), own);
      }
      while (in.referencesLeft() > 0) {
        HeldEntry entry = (HeldEntry) in.take();
        entry.inMap = (isScalar(entry.key) ? byEqualKey : byKey).get(entry.key);
      }
    }

    private static boolean isScalar(Object key) {
      return key != null && ScalarCodec.covers(key.getClass());
    }
  }
}
