package cloudpicklejx.statics;

import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.io.IntList;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The elements of the array, collection or map in one static field, and of those nested in it. An enum constant
 * or a singleton is a container too, of what its fields hold.
 */
final class StaticContainer {
  /** A field with more elements than this is taken to have none, which bounds what a dump costs. */
  private static final int MOST_ELEMENTS = 1 << 16;

  private static final int MOST_CONTAINERS = 1 << 10;
  private static final int MOST_DEPTH = 3;
  /** With more elements of one hash than this, each is taken to have a double, to save comparing all pairs. */
  private static final int MOST_COMPARED = 64;

  /** The application's classes alone, since its objects hold the JDK's values for all sorts of reasons. */
  private static final ClassValue<List<Class<?>>> TYPES_IN_FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Class<?>> computeValue(Class<?> owner) {
          List<Class<?>> types = new ArrayList<>();
          try {
            for (Field field : Classes.isJdk(owner) ? new Field[0] : owner.getDeclaredFields()) {
              for (Class<?> type :
                  Modifier.isStatic(field.getModifiers()) ? List.<Class<?>>of() : elementTypesOf(field)) {
                if (!Classes.isJdk(type) && !type.isEnum()) {
                  types.add(type);
                }
              }
            }
          } catch (LinkageError e) {
            // Reflection shows no field of a class that names an optional library which is absent.
          }
          if (owner.getSuperclass() != null) {
            types.addAll(get(owner.getSuperclass()));
          }
          return types;
        }
      };

  final StaticField field;

  private final List<Class<?>> elementTypes;
  /** Weak, so that having been looked at keeps no element alive. */
  private WeakReference<Contents> lastContents = new WeakReference<>(null);

  private long checkedAt;

  /** How a container leads to one of its elements. */
  static final class Step {
    /** The step to the container itself, or null. */
    final Step outer;
    /** The position in an array or a list; otherwise -1. */
    final int index;
    /**
     * The key that leads to a map's value, or an {@link InstanceField}. Null for a set's element and for a map's key.
     */
    final Object key;

    Step(Step outer, int index, Object key) {
      this.outer = outer;
      this.index = index;
      this.key = key;
    }
  }

  private StaticContainer(StaticField field, List<Class<?>> elementTypes) {
    this.field = field;
    this.elementTypes = elementTypes;
  }

  /** Null for a field that can have no elements. */
  static StaticContainer in(StaticField field) {
    Class<?> type = field.isFinal ? field.get().getClass() : field.type;
    List<Class<?>> types = List.of();
    if (isContainer(type)) {
      types = elementTypesOf(field.field);
    } else if (!Classes.isJdk(type) && (field.isFinal && field.type == field.owner || Singletons.hasUsualName(field))) {
      types = TYPES_IN_FIELDS.get(type);
    }
    return types.isEmpty() ? null : new StaticContainer(field, types);
  }

  static boolean isContainer(Class<?> type) {
    return Object[].class.isAssignableFrom(type) || Collection.class.isAssignableFrom(type)
        || Map.class.isAssignableFrom(type);
  }

  /** Whether its elements can be listed without running code that may do more, such as load them. */
  static boolean isReadable(Object object) {
    Class<?> type = object.getClass();
    return isContainer(type)
        && (type.isArray()
            || Classes.isJdk(type)
            || Classes.isJdk(type.getSuperclass()) && !Modifier.isAbstract(type.getSuperclass().getModifiers())
                && isContainer(type.getSuperclass())
            || Values.isImmutableCollection(type));
  }

  /** An array's or a collection's elements. For a map, each key and then its value. */
  static Object[] itemsOf(Object container) {
    return container instanceof Object[]
        ? ((Object[]) container).clone()
        : cloudpicklejx.containers.Contents.itemsOf(container);
  }

  static int sizeOf(Object container) {
    return container instanceof Object[]
        ? ((Object[]) container).length
        : container instanceof Map ? ((Map<?, ?>) container).size() : ((Collection<?>) container).size();
  }

  /** Whether the field's declaration allows elements of a class. */
  boolean admits(Class<?> type) {
    for (Class<?> declared : elementTypes) {
      if (declared.isAssignableFrom(type)) {
        return true;
      }
    }
    return false;
  }

  /** What the container holds, read again if it has changed. {@code dump} saves checking twice in one dump. */
  Contents contents(long dump) {
    Contents contents = lastContents.get();
    try {
      if (contents == null || checkedAt != dump && !contents.isCurrent(field.get())) {
        contents = new Contents(field, field.get());
        lastContents = new WeakReference<>(contents);
      }
      checkedAt = dump;
    } catch (RuntimeException e) {
      // Another thread is changing it, or it cannot list its elements. The next dump tries again.
    }
    return contents == null ? new Contents(field, null) : contents;
  }

  private static List<Class<?>> elementTypesOf(Field field) {
    List<Class<?>> types = new ArrayList<>(2);
    try {
      addElementTypes(isContainer(field.getType()) ? field.getGenericType() : field.getType(), types);
    } catch (TypeNotPresentException | LinkageError e) {
      // It holds objects of an optional library that is absent.
    }
    return types;
  }

  private static void addElementTypes(Type type, List<Class<?>> types) {
    if (type instanceof GenericArrayType) {
      addElementTypes(((GenericArrayType) type).getGenericComponentType(), types);
    } else if (type instanceof WildcardType) {
      WildcardType wildcard = (WildcardType) type;
      addElementTypes(wildcard.getUpperBounds()[0], types);
    } else if (type instanceof ParameterizedType) {
      Class<?> raw = (Class<?>) ((ParameterizedType) type).getRawType();
      for (Type part : isContainer(raw) ? ((ParameterizedType) type).getActualTypeArguments() : new Type[] {raw}) {
        addElementTypes(part, types);
      }
    } else if (type instanceof Class && ((Class<?>) type).isArray()) {
      addElementTypes(((Class<?>) type).getComponentType(), types);
    } else {
      types.add(type instanceof Class && !isContainer((Class<?>) type) ? (Class<?>) type : Object.class);
    }
  }

  /** What the field held at one time. */
  static final class Contents {
    final StaticField field;
    /** By element: the last step to it. */
    final Map<Object, Step> steps = new IdentityHashMap<>(4);
    final Set<Class<?>> types = new HashSet<>();

    private final Object root;
    /** What the root's fields held, if it is no array or collection. */
    private final Map<InstanceField, Object> parts = new LinkedHashMap<>(4);

    private final List<Object> containers = new ArrayList<>();
    private final IntList sizes = new IntList();
    /** By container: its items, or null if it cannot change or is too large to search. */
    private final List<Object[]> compared = new ArrayList<>();

    private int elements;
    /** The elements by {@link Likeness#hash}. Made on demand. */
    private volatile Map<Integer, List<Object>> byHash;

    Contents(StaticField field, Object root) {
      this.field = field;
      this.root = root;
      if (root != null && isReadable(root)) {
        read(root, null, 1);
      } else if (root != null && !isContainer(root.getClass())) {
        for (InstanceField part : Values.of(root.getClass()).fields) {
          if (part.width == 0) {
            parts.put(part, part.get(root));
            add(parts.get(part), null, -1, part, 0);
          }
        }
      }
    }

    /** Whether another element may be like this one, so that only its place tells which it is. */
    boolean mayHaveDouble(Object element) {
      if (byHash == null) {
        Map<Integer, List<Object>> made = new HashMap<>();
        for (Object each : steps.keySet()) {
          made.computeIfAbsent(Likeness.hash(each), hash -> new ArrayList<>(1)).add(each);
        }
        byHash = made;
      }
      List<Object> others = byHash.getOrDefault(Likeness.hash(element), List.of());
      return others.size() > MOST_COMPARED
          || others.stream().anyMatch(each -> each != element && Likeness.areAlike(each, element));
    }

    boolean isCurrent(Object now) {
      if (now != root) {
        return false;
      }
      for (Map.Entry<InstanceField, Object> part : parts.entrySet()) {
        if (part.getKey().get(root) != part.getValue()) {
          return false;
        }
      }
      for (int i = 0; i < containers.size(); i++) {
        Object container = containers.get(i);
        if (sizeOf(container) != sizes.get(i) || compared.get(i) != null && !holdsSame(container, compared.get(i))) {
          return false;
        }
      }
      return true;
    }

    private static boolean holdsSame(Object container, Object[] before) {
      Object[] now = container instanceof Object[] ? (Object[]) container : itemsOf(container);
      for (int i = 0; i < before.length; i++) {
        // Some maps box a new key each time.
        if (now[i] != before[i] && !(now[i] instanceof Number && now[i].equals(before[i]))) {
          return false;
        }
      }
      return true;
    }

    private void read(Object container, Step outer, int depth) {
      int size = sizeOf(container);
      Object[] items = size > MOST_ELEMENTS - elements ? null : itemsOf(container);
      containers.add(container);
      sizes.add(size);
      compared.add(Values.isImmutableCollection(container.getClass()) ? null : items);
      if (items == null) {
        return;
      }
      elements += size;
      boolean isIndexed = container instanceof Object[] || container instanceof List;
      for (int i = 0; i < items.length; i++) {
        add(items[i], outer, isIndexed ? i : -1, container instanceof Map && i % 2 == 1 ? items[i - 1] : null, depth);
      }
    }

    private void add(Object item, Step outer, int index, Object key, int depth) {
      if (item == null || Values.isScalar(item.getClass())) {
        return;
      }
      Step step = new Step(outer, index, key);
      if (!isReadable(item)) {
        // Where an object is both a key and its value, the value's step says more.
        if (steps.putIfAbsent(item, step) != null && key == item) {
          steps.put(item, step);
        }
        types.add(item.getClass());
      } else if (depth < MOST_DEPTH && containers.size() < MOST_CONTAINERS) {
        read(item, step, depth + 1);
      }
    }
  }
}
