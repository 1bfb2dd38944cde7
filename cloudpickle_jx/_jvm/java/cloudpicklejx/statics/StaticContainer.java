package cloudpicklejx.statics;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.statics.Place.Step;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The elements of the array, collection or map in one static field, and of those nested in it. An enum constant
 * or a singleton is a container too, of what its fields hold.
 */
final class StaticContainer {
  /** The application's classes alone, since its objects hold the JDK's values for all sorts of reasons. */
  private static final ClassValue<Set<Class<?>>> TYPES_IN_FIELDS =
      new ClassValue<>() {
        @Override
        protected Set<Class<?>> computeValue(Class<?> type) {
          Set<Class<?>> types = new HashSet<>();
          for (InstanceField field : Values.of(type).fields) {
            for (Class<?> held : elementTypesOf(field.field)) {
              if (!Jdk.owns(held) && !held.isEnum()) {
                types.add(held);
              }
            }
          }
          return types;
        }
      };

  final StaticField field;

  /** Weak, so that having been looked at keeps no element alive. */
  private volatile WeakReference<Contents> lastContents;

  StaticContainer(StaticField field) {
    this.field = field;
  }

  /** What {@link Holdings} files it under: the classes that it is for, or a package's name. None if it is none. */
  Set<?> headings() {
    Class<?> type = field.isFinal ? field.get().getClass() : field.type;
    if (!Elements.isContainer(type)) {
      boolean isOwn = !Jdk.owns(type) && field.owner.getName().startsWith(field.type.getName());
      return isOwn ? TYPES_IN_FIELDS.get(type) : Set.of();
    }
    Set<Object> headings = new HashSet<>();
    for (Class<?> declared : elementTypesOf(field.field)) {
      if (!Jdk.owns(declared) || Values.of(declared).isJdkValue) {
        headings.add(declared);
      } else if ((declared == Object.class || declared.isInterface()) && headings.add(field.owner.getPackageName())) {
        // Its declaration says little, and every dump would have to read it. What it starts with says more.
        headings.addAll(contents().types);
      }
    }
    return headings;
  }

  boolean keepsConstantsOf(Class<?> type) {
    Object held = field.get();
    if (Jdk.owns(type)) {
      // A map of dates or prices is the program's data, which may be large. Equal ones are interchangeable anyway.
      return field.isFinal && (held instanceof Object[] || Values.of(held.getClass()).isReadOnlyCollection);
    }
    return Values.of(type).isFrozen()
        && (field.isFinal || Elements.isContainer(field.type) || Singletons.isSingleton(field, field.type));
  }

  /**
   * Finds an element that holds its own key or index, as those of intern pools do, without reading the rest.
   * Null does not mean that it is absent.
   */
  Place lookUp(Object element) {
    Object held = field.get();
    boolean isMap = held instanceof ConcurrentHashMap || held instanceof Hashtable
        || held != null && held.getClass() == HashMap.class;
    boolean isIndexed = held instanceof Object[] || held instanceof List && held instanceof RandomAccess;
    if (!isMap && !isIndexed || !Elements.areReadable(held)) {
      return null;
    }
    try {
      for (InstanceField part : Values.of(element.getClass()).fields) {
        Object key = part.width == 0 ? part.get(element)
            : part.type() == int.class ? (Object) (int) part.bits(element)
            : part.type() == long.class ? (Object) part.bits(element) : null;
        if (isMap && key != null && Values.isScalar(key.getClass()) && ((Map<?, ?>) held).get(key) == element) {
          return new Place(field, new Step(null, -1, key), false);
        }
        if (isIndexed && key instanceof Integer && Elements.at(held, (Integer) key) == element) {
          return new Place(field, new Step(null, (Integer) key, null), true);
        }
      }
      boolean isOwnKey = isMap && ((Map<?, ?>) held).get(element) == element;
      return isOwnKey ? new Place(field, new Step(null, -1, element), false) : null;
    } catch (RuntimeException e) {
      // Another thread is changing it, or the element cannot be hashed.
      return null;
    }
  }

  /** What the container holds, read again if it has changed. */
  Contents contents() {
    Contents contents = lastContents == null ? null : lastContents.get();
    try {
      if (contents == null || !contents.isCurrent()) {
        contents = new Contents(field, field.get());
        lastContents = new WeakReference<>(contents);
      }
    } catch (RuntimeException e) {
      // Another thread is changing it, or it cannot list its elements. The next dump tries again.
    }
    return contents == null ? new Contents(field, null) : contents;
  }

  private static List<Class<?>> elementTypesOf(Field field) {
    List<Class<?>> types = new ArrayList<>(2);
    try {
      addElementTypes(Elements.isContainer(field.getType()) ? field.getGenericType() : field.getType(), types);
    } catch (TypeNotPresentException | LinkageError e) {
      // It holds objects of an optional library that is absent.
    }
    return types;
  }

  private static void addElementTypes(Type type, List<Class<?>> types) {
    if (type instanceof GenericArrayType) {
      addElementTypes(((GenericArrayType) type).getGenericComponentType(), types);
    } else if (type instanceof WildcardType) {
      addElementTypes(((WildcardType) type).getUpperBounds()[0], types);
    } else if (type instanceof ParameterizedType) {
      Class<?> raw = (Class<?>) ((ParameterizedType) type).getRawType();
      Type[] parts = Elements.isContainer(raw) ? ((ParameterizedType) type).getActualTypeArguments() : new Type[] {raw};
      for (Type part : parts) {
        addElementTypes(part, types);
      }
    } else if (type instanceof Class && ((Class<?>) type).isArray()) {
      addElementTypes(((Class<?>) type).getComponentType(), types);
    } else {
      types.add(type instanceof Class && !Elements.isContainer((Class<?>) type) ? (Class<?>) type : Object.class);
    }
  }

  /** What the field held at one time. */
  static final class Contents {
    final Set<Class<?>> types = new HashSet<>();

    private final StaticField field;
    private final Object root;
    /** By element, and by nested container: the last step to it. */
    private final Map<Object, Step> steps = new IdentityHashMap<>(4);
    /** The root and the containers in it, and what each held. */
    private final List<Object> containers = new ArrayList<>();

    private final List<Object[]> items = new ArrayList<>();
    /** The values of {@link Values#hash} that several elements have. Made on demand. */
    private volatile Set<Integer> sharedHashes;

    Contents(StaticField field, Object root) {
      this.field = field;
      this.root = root;
      if (root != null && (Elements.areReadable(root) || !Elements.isContainer(root.getClass()))) {
        containers.add(root);
      }
      for (int i = 0; i < containers.size(); i++) {
        read(containers.get(i));
      }
    }

    Place placeOf(Object element) {
      Step step = steps.get(element);
      if (step == null) {
        return null;
      }
      if (sharedHashes == null) {
        Set<Integer> seen = new HashSet<>();
        Set<Integer> shared = new HashSet<>();
        for (Object each : steps.keySet()) {
          if (!seen.add(Values.hash(each))) {
            shared.add(Values.hash(each));
          }
        }
        sharedHashes = shared;
      }
      return new Place(field, step, sharedHashes.contains(Values.hash(element)));
    }

    boolean isCurrent() {
      boolean isSame = field.get() == root;
      for (int i = 0; isSame && i < containers.size(); i++) {
        Object container = containers.get(i);
        isSame = Values.of(container.getClass()).isImmutableCollection
            || areSame(container instanceof Object[] ? (Object[]) container : itemsOf(container), items.get(i));
      }
      return isSame;
    }

    private static boolean areSame(Object[] now, Object[] before) {
      boolean isSame = now.length == before.length;
      for (int i = 0; isSame && i < now.length; i++) {
        // Some maps box a new key each time.
        isSame = now[i] == before[i] || now[i] instanceof Number && now[i].equals(before[i]);
      }
      return isSame;
    }

    /** For an object that is no array or collection: one item for each field, null for a primitive. */
    private static Object[] itemsOf(Object container) {
      if (Elements.isContainer(container.getClass())) {
        return Elements.of(container);
      }
      InstanceField[] fields = Values.of(container.getClass()).fields;
      Object[] parts = new Object[fields.length];
      for (int i = 0; i < parts.length; i++) {
        parts[i] = fields[i].width == 0 ? fields[i].get(container) : null;
      }
      return parts;
    }

    private void read(Object container) {
      Object[] held = itemsOf(container);
      items.add(held);
      Step outer = container == root ? null : steps.get(container);
      boolean isIndexed = container instanceof Object[] || container instanceof List;
      InstanceField[] fields =
          Elements.isContainer(container.getClass()) ? null : Values.of(container.getClass()).fields;
      for (int i = 0; i < held.length; i++) {
        Object item = held[i];
        if (item == null || item == root || Values.isScalar(item.getClass())) {
          continue;
        }
        Object key = fields != null ? fields[i] : container instanceof Map && i % 2 == 1 ? held[i - 1] : null;
        boolean isNew = !steps.containsKey(item);
        // Where an object is both a key and its value, the value's step says more.
        if (isNew || key == item) {
          steps.put(item, new Step(outer, isIndexed ? i : -1, key));
        }
        types.add(item.getClass());
        if (isNew && Elements.areReadable(item)) {
          containers.add(item);
        }
      }
    }
  }
}
