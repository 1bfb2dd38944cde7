package cloudpicklejx.containers;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Fields;
import cloudpicklejx.codec.Layer;
import cloudpicklejx.codec.PlainLayer;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;

/**
 * The JDK classes that are not left to their own hooks. Those hash or compare their elements before a
 * cycle has finished them, size their tables anew, which changes iteration order, and cut views loose.
 */
public final class Containers {
  /** Fields that say all there is to these classes. A set's map is an object of its own, which views share. */
  private static final Map<Class<?>, List<String>> CHOSEN_FIELDS =
      Map.of(
          HashSet.class, List.of("map"),
          LinkedHashSet.class, List.of("map"),
          TreeSet.class, List.of("m"),
          Properties.class, List.of("defaults", "map"),
          Random.class, List.of("haveNextNextGaussian", "nextNextGaussian", "seed"));

  private Containers() {}

  /** Whether it is one of the JDK's public collections or maps. The others are views. */
  public static boolean holdsOwnElements(Object object) {
    return (object instanceof Collection || object instanceof Map)
        && Jdk.owns(object.getClass())
        && Modifier.isPublic(object.getClass().getModifiers());
  }

  /** The layer that stands for this JDK class and all above it, or null. */
  public static Layer layerFor(Class<?> type) {
    if (!CHOSEN_FIELDS.containsKey(type)) {
      return storedLayer(type);
    }
    Fields fields = chosenFields(type);
    return Set.class.isAssignableFrom(type) ? new SetLayer(type, fields)
                                            : new PlainLayer(type, Layer.Kind.CHOSEN_FIELDS, fields);
  }

  public static Fields chosenFields(Class<?> type) {
    List<InstanceField> fields = new ArrayList<>();
    for (String name : CHOSEN_FIELDS.get(type)) {
      fields.add(new Fields(InstanceField.allOf(type)).named(name));
    }
    return new Fields(fields);
  }

  /** The layer that holds this class's contents, or null. */
  public static Layer storedLayer(Class<?> type) {
    if (type == ArrayList.class) {
      return new ArrayBackedLayer(type, "elementData", "size", "modCount");
    }
    if (type == PriorityQueue.class) {
      return new ArrayBackedLayer(type, "queue", "size", "comparator");
    }
    if (type.getName().equals("java.util.ImmutableCollections$ListN")) {
      return new ArrayBackedLayer(type, "elements", null, "allowNulls");
    }
    Contents.Shape shape = Contents.Shape.of(type.getName());
    return shape == null ? null : new RebuiltLayer(type, shape);
  }

  /** A set's own hook iterates, and so fails if the set changes meanwhile. */
  private static final class SetLayer extends PlainLayer {
    private static final InstanceField HASH_MAP_COUNT = InstanceField.find(HashMap.class, "modCount");

    SetLayer(Class<?> owner, Fields fields) {
      super(owner, Kind.CHOSEN_FIELDS, fields);
    }

    @Override
    public boolean isFailFast() {
      return true;
    }

    @Override
    public int modifications(Object set) {
      Object map = fields.all[0].get(set);
      return map instanceof HashMap ? (int) HASH_MAP_COUNT.bits(map) : 0;
    }
  }
}
