package cloudpicklejx.objects;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Codecs;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.codec.ScalarCodec;
import cloudpicklejx.containers.Containers;
import cloudpicklejx.write.Nodes;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;

/**
 * Refuses a view or an iterator that points into storage which its collection's readObject builds anew.
 *
 * <p>Such a view, or a part of it, is not Serializable, so no hook ties it to the new storage. Copied field by
 * field, it would show a stale twin of the old one.
 */
final class DetachedViews {
  /** How far into a view its pointers are looked for. It may wrap an iterator of the JDK's. */
  private static final int DEPTH = 3;

  /** By collection: the storage that it holds and its hooks do not keep. */
  private final Map<Object, Set<Object>> dropped = new IdentityHashMap<>();

  static boolean mayBeView(Class<?> type) {
    return !Classes.isJdk(type) && (isViewType(type) || Map.Entry.class.isAssignableFrom(type));
  }

  private static boolean isViewType(Class<?> type) {
    return Collection.class.isAssignableFrom(type)
        || Map.class.isAssignableFrom(type)
        || Iterator.class.isAssignableFrom(type)
        || Enumeration.class.isAssignableFrom(type);
  }

  /** The objects in a written view's fields whose own hooks load them. None if the JDK's streams take the view. */
  static List<Object> ownersOf(Object view, Nodes nodes) {
    List<Object> owners = partsOf(view);
    owners.removeIf(part -> nodes.nodeOf(part) == 0);
    if (view instanceof Serializable && owners.stream().allMatch(Serializable.class::isInstance)) {
      return List.of();
    }
    owners.removeIf(part -> Classes.isJdk(part.getClass()) || !isLoadedByHooks(part, nodes));
    return owners;
  }

  /** An earlier dump of the same Pickler may have written it. */
  private static boolean isLoadedByHooks(Object object, Nodes nodes) {
    Codec written = nodes.codec(nodes.nodeOf(object));
    return (written == ExternalCodec.INSTANCE ? Codecs.of(object.getClass()) : written).has(Codec.Trait.HOOKED);
  }

  /** Such a view may hold a mere position, in a table or a ring that will be laid out anew. */
  private static boolean mayHoldPosition(Object view, Object owner) {
    boolean hasNumber = InstanceField.allOf(view.getClass()).stream().anyMatch(field -> field.type() == int.class);
    return view instanceof Iterator && (owner instanceof Map || owner instanceof Set || owner instanceof Queue)
        || view instanceof Map.Entry && owner instanceof Map && hasNumber;
  }

  void check(Object view, Object owner, Nodes nodes) {
    Set<Object> storage = dropped.computeIfAbsent(owner, key -> droppedStorage(owner, partsOf(owner), nodes));
    if (!storage.isEmpty() && mayHoldPosition(view, owner)) {
      throw refusal(owner);
    }
    Set<Object> seen = identitySet(List.of(view, owner));
    List<Object> level = List.of(view);
    for (int depth = 0; depth < DEPTH && !storage.isEmpty(); depth++) {
      List<Object> next = new ArrayList<>();
      for (Object each : level) {
        for (Object part : partsOf(each)) {
          if (storage.contains(part)) {
            throw refusal(owner);
          }
          if (isViewType(part.getClass()) && !Containers.holdsOwnElements(part) && seen.add(part)) {
            next.add(part);
          }
        }
      }
      level = next;
    }
  }

  static Refusal refusal(Object owner) {
    return new Refusal(
        "it points into the storage of a " + owner.getClass().getName() + ", which that class's readObject"
            + " builds anew (keep the collection itself, and take the view, the iterator or the entry from its copy)");
  }

  /** The storage behind some of the owner's parts that its hooks do not keep. Empties {@code work}. */
  static Set<Object> droppedStorage(Object owner, List<Object> work, Nodes nodes) {
    Set<Object> storage = identitySet(List.of());
    // A hook may write its elements one by one, or all in an array.
    List<Object> written = nodes.referredToBy(owner);
    for (InstanceField field : HookCode.of(owner.getClass()).fieldsBuiltAnew()) {
      // The hook takes the elements out of its copy of such storage, and drops that copy.
      written.removeIf(each -> field.width == 0 && each == field.get(owner));
    }
    Set<Object> seen = identitySet(written);
    for (Object each : written) {
      seen.addAll(nodes.referredToBy(each));
    }
    seen.add(owner);
    for (InstanceField field : InstanceField.allOf(owner.getClass())) {
      if (field.width == 0 && !field.isTransient() && Anatomy.isSerializable(field.declarer())) {
        seen.add(field.get(owner));
      }
    }
    while (!work.isEmpty()) {
      Object each = work.remove(work.size() - 1);
      boolean isStorage = isStorage(each, owner);
      if ((isStorage || isPartOfJdkCollection(each)) && seen.add(each)) {
        if (isStorage) {
          storage.add(each);
        }
        work.addAll(partsOf(each));
      }
    }
    return storage;
  }

  /** A collection, an array, an entry or a node. The views that an owner caches are none of these. */
  private static boolean isStorage(Object object, Object owner) {
    Class<?> type = object.getClass();
    if (type.isArray()) {
      return Array.getLength(object) > 0;
    }
    if (Classes.isJdk(type) || isViewType(type) && Anatomy.isSerializable(type)) {
      return Containers.holdsOwnElements(object) || !Classes.isJdk(type)
          || object instanceof Map.Entry && !(object instanceof Serializable);
    }
    return object instanceof Map.Entry || isNestedIn(type, owner) && !isViewOf(object, owner);
  }

  private static boolean isNestedIn(Class<?> type, Object owner) {
    return type.getEnclosingClass() != null && type.getEnclosingClass().isInstance(owner);
  }

  private static boolean isViewOf(Object object, Object owner) {
    return isViewType(object.getClass()) && identitySet(partsOf(object)).contains(owner);
  }

  private static boolean isPartOfJdkCollection(Object object) {
    Class<?> outer = object.getClass().getEnclosingClass();
    return outer != null && Classes.isJdk(outer) && isViewType(outer);
  }

  static List<Object> partsOf(Object object) {
    List<Object> parts = new ArrayList<>(object instanceof Object[] ? Arrays.asList((Object[]) object) : List.of());
    for (InstanceField field : InstanceField.allOf(object.getClass())) {
      parts.add(field.width == 0 ? field.get(object) : null);
    }
    parts.removeIf(ScalarCodec::isValue);
    return parts;
  }

  private static Set<Object> identitySet(List<Object> objects) {
    Set<Object> set = Collections.newSetFromMap(new IdentityHashMap<>());
    set.addAll(objects);
    return set;
  }
}
