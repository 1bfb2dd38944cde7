package cloudpicklejx.statics;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import java.lang.ref.WeakReference;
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
 * A static field that may come to hold other objects: it is not final, or holds a container. That is an array, a
 * collection or a map, with those nested in it; or an enum constant or a singleton, of what its fields hold.
 */
final class Holder {
  final StaticField field;
  /** Weak, so that having been looked at keeps no element alive. */
  private volatile WeakReference<Contents> lastContents = new WeakReference<>(null);
  private boolean isContainer;

  Holder(StaticField field) {
    this.field = field;
  }

  /** The classes that it declares for its objects. For Object or an interface of the JDK's, its own package's name. */
  Set<Object> headings() {
    Set<Object> headings = new HashSet<>();
    if (field.width != 0 || field.isFinal && field.get() == null) {
      return headings;
    }
    Class<?> type = field.isFinal ? field.get().getClass() : field.type;
    if (Elements.isContainer(type)) {
      for (Class<?> declared : Elements.typesIn(field.field)) {
        if (!Jdk.owns(declared) || Values.of(declared).isJdkValue) {
          headings.add(declared);
        } else if ((declared == Object.class || declared.isInterface()) && headings.add(field.owner.getPackageName())) {
          // Its declaration says little, and every dump would have to read it. What it starts with says more.
          headings.addAll(contents().types);
        }
      }
    } else if (!Jdk.owns(type) && field.owner.getName().startsWith(field.type.getName())) {
      for (InstanceField part : Values.of(type).fields) {
        for (Class<?> declared : Elements.typesIn(part.field)) {
          if (!Jdk.owns(declared) && !declared.isEnum()) {
            headings.add(declared);
          }
        }
      }
    }
    isContainer = !headings.isEmpty();
    if (!field.isFinal) {
      headings.add(Jdk.owns(type) ? field.owner.getPackageName() : type);
    }
    return headings;
  }

  /** Whether the container's elements of this class are constants, if they are values. */
  boolean keepsConstantsOf(Class<?> type) {
    if (isContainer && Jdk.owns(type)) {
      // A map of dates or prices is the program's data, which may be large. Equal ones are interchangeable anyway.
      return field.isFinal && (field.get() instanceof Object[] || Values.of(field.get().getClass()).isReadOnlyCollection);
    }
    return isContainer && Values.of(type).isFrozen()
        && (field.isFinal || Elements.isContainer(field.type) || Singletons.isSingleton(field, field.type));
  }

  /** Finds an element that holds its own key or index, as in an intern pool, without reading the rest. Otherwise null. */
  Place lookUp(Object element) {
    Object held = field.get();
    // The other maps may run a comparator, or change their order, as they are read.
    boolean isMap = held instanceof ConcurrentHashMap || held instanceof Hashtable
        || held != null && held.getClass() == HashMap.class;
    boolean isIndexed = (held instanceof Object[] || held instanceof RandomAccess) && Elements.areReadable(held);
    try {
      for (InstanceField part : Values.of(element.getClass()).fields) {
        Object key = part.type() == int.class ? (Object) (int) part.bits(element) : Values.get(part, element);
        if (isMap && key != null && Values.isScalar(key.getClass()) && ((Map<?, ?>) held).get(key) == element) {
          return new Place(field, new Place.Step(null, -1, key), false);
        }
        if (isIndexed && key instanceof Integer && Elements.at(held, (Integer) key) == element) {
          return new Place(field, new Place.Step(null, (Integer) key, null), true);
        }
      }
      boolean isOwnKey = isMap && ((Map<?, ?>) held).get(element) == element;
      return isOwnKey ? new Place(field, new Place.Step(null, -1, element), false) : null;
    } catch (RuntimeException e) {
      // Another thread is changing it, or the element cannot be hashed.
      return null;
    }
  }

  /** What the container holds, read again if it has changed. */
  Contents contents() {
    Contents contents = lastContents.get();
    try {
      if (contents == null || !contents.isCurrent()) {
        contents = new Contents(field.get());
        lastContents = new WeakReference<>(contents);
      }
    } catch (RuntimeException e) {
      // Another thread is changing it, or it cannot list its elements. The next dump tries again.
    }
    return contents == null ? new Contents(null) : contents;
  }

  /** What the field held at one time. */
  final class Contents {
    final Set<Class<?>> types = new HashSet<>();
    private final Object root;
    /** By element, and by nested container: the last step to it. */
    private final Map<Object, Place.Step> steps = new IdentityHashMap<>(4);
    /** The root and the containers in it, and what each held. */
    private final List<Object> containers = new ArrayList<>();
    private final List<Object[]> items = new ArrayList<>();
    private volatile Map<Integer, List<Object>> byHash;

    private Contents(Object root) {
      this.root = root;
      if (root != null && (Elements.areReadable(root) || !Elements.isContainer(root.getClass()))) {
        containers.add(root);
      }
      for (int i = 0; i < containers.size(); i++) {
        read(containers.get(i));
      }
    }

    Place placeOf(Object element) {
      if (!steps.containsKey(element)) {
        return null;
      }
      byHash = byHash != null ? byHash : Values.byHash(steps.keySet().toArray());
      return new Place(field, steps.get(element), byHash.getOrDefault(Values.hash(element), List.of()).size() > 1);
    }

    private boolean isCurrent() {
      boolean isSame = field.get() == root;
      for (int i = 0; isSame && i < containers.size(); i++) {
        Object[] before = items.get(i);
        Object[] now = Values.of(containers.get(i).getClass()).isImmutableCollection ? before : itemsOf(containers.get(i));
        isSame = now.length == before.length;
        for (int j = 0; isSame && now != before && j < now.length; j++) {
          // Some maps box a new key each time.
          isSame = now[j] == before[j] || now[j] instanceof Number && now[j].equals(before[j]);
        }
      }
      return isSame;
    }

    private Object[] itemsOf(Object container) {
      return Elements.isContainer(container.getClass()) ? Elements.of(container) : Values.fieldsOf(container);
    }

    private void read(Object container) {
      Object[] held = itemsOf(container);
      items.add(held);
      boolean isIndexed = container instanceof Object[] || container instanceof List;
      boolean hasFields = !Elements.isContainer(container.getClass());
      for (int i = 0; i < held.length; i++) {
        Object item = held[i];
        if (item == null || item == root || Values.isScalar(item.getClass())) {
          continue;
        }
        Object key = hasFields ? Values.of(container.getClass()).fields[i]
            : container instanceof Map && i % 2 == 1 ? held[i - 1] : null;
        boolean isNew = !steps.containsKey(item);
        // Where an object is both a key and its value, the value's step says more.
        if (isNew || key == item) {
          steps.put(item, new Place.Step(steps.get(container), isIndexed ? i : -1, key));
        }
        types.add(item.getClass());
        if (isNew && Elements.areReadable(item)) {
          containers.add(item);
        }
      }
    }
  }
}
