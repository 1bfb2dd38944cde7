package cloudpicklejx.write;

import cloudpicklejx.Jdk;
import cloudpicklejx.Refusal;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.catalog.Codecs;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.codec.Held;
import cloudpicklejx.codec.ScalarCodec;
import cloudpicklejx.containers.Containers;
import cloudpicklejx.objects.Anatomy;
import cloudpicklejx.objects.HookCode;
import cloudpicklejx.objects.ObjectCodec;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Enumeration;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;

/**
 * Refuses a view or an iterator that points into storage which its collection's readObject builds anew.
 *
 * <p>Such a view, or a part of it, is not Serializable, so no hook ties it to the new storage. Copied field by
 * field, it would show a stale twin of the old one. The collection may come before or after it in the graph, so
 * both are looked for once a root is written.
 */
final class DetachedViews {
  /** How far into a view its pointers are looked for. It may wrap an iterator of the JDK's. */
  private static final int DEPTH = 3;

  /** By collection: the storage that it holds and its hooks do not keep. */
  private final Map<Object, Set<Object>> dropped = new IdentityHashMap<>();
  /** By storage that a hook builds anew: the object with that hook. */
  private final Map<Object, Object> owners = new IdentityHashMap<>();
  /** By an entry, or by what a view shows that does not know its collection: that one's node. */
  private final Map<Object, Integer> shown = new IdentityHashMap<>();
  /** The types whose objects are neither views nor owners, as most are. */
  private final BitSet passedOver = new BitSet();
  private final Nodes nodes;
  private int nodesSearched = 1;

  DetachedViews(Nodes nodes) {
    this.nodes = nodes;
  }

  static boolean mayBeView(Class<?> type) {
    boolean showsOthers = isViewType(type) || Map.Entry.class.isAssignableFrom(type);
    return showsOthers && !(Jdk.owns(type) && Anatomy.isSerializable(type));
  }

  /** Looks at the nodes that are new since the last call. */
  void check(ObjIntConsumer<Refusal> refuse) {
    List<Object> fresh = new ArrayList<>();
    for (; nodesSearched < nodes.size(); nodesSearched++) {
      if (passedOver.get(nodes.type(nodesSearched))) {
        continue;
      }
      Object object = nodes.object(nodesSearched);
      boolean isOfApplication = !Jdk.owns(object.getClass());
      if (isOfApplication && nodes.codec(nodesSearched).has(Codec.Trait.HOOKED)) {
        for (Object each : droppedStorage(object, rebuiltPartsOf(object))) {
          owners.put(each, object);
          fresh.add(each);
        }
      } else if (mayBeView(object.getClass())) {
        Object owner = isOfApplication && nodes.codec(nodesSearched) instanceof ObjectCodec ? staleOwnerOf(object) : null;
        if (owner != null) {
          refuse.accept(refusal(owner), nodesSearched);
        } else if (!(object instanceof Serializable || object instanceof Map)) {
          for (Object each : shownBy(object)) {
            shown.putIfAbsent(each, nodesSearched);
            fresh.add(each);
          }
        }
      } else if (nodes.codec(nodesSearched).type == object.getClass()) {
        passedOver.set(nodes.type(nodesSearched));
      }
    }
    for (Object each : fresh) {
      Object owner = owners.get(each);
      Integer node = owner == null ? null : shown.remove(each);
      if (node != null && !nodes.isReachedThrough(node, owner)) {
        refuse.accept(refusal(owner), node);
      }
    }
  }

  /** The object in a view's fields into whose dropped storage it points, or null. What its hook wrote is its affair. */
  private Object staleOwnerOf(Object view) {
    return ownersOf(view).stream()
        .filter(owner -> !nodes.isReachedThrough(nodes.nodeOf(view), owner) && pointsInto(view, owner))
        .findAny()
        .orElse(null);
  }

  private static List<Object> shownBy(Object view) {
    List<Object> parts = Held.by(view);
    if (view instanceof Map.Entry) {
      // An application's entry may be a wrapper around another.
      parts.removeIf(each -> Jdk.owns(view.getClass()) || !(each instanceof Map.Entry));
      parts.add(view);
    }
    return parts;
  }

  /** A transient field of any other object may merely point at a collection that lives elsewhere. */
  private static List<Object> rebuiltPartsOf(Object owner) {
    if (owner instanceof Map || owner instanceof Collection) {
      return Held.by(owner);
    }
    List<Object> parts = new ArrayList<>();
    for (InstanceField field : fieldsBuiltAnew(owner)) {
      if (field.width == 0 && !ScalarCodec.isValue(field.get(owner))) {
        parts.add(field.get(owner));
      }
    }
    return parts;
  }

  /** The fields whose stored object a load may drop, for one that a hook or a plain superclass's constructor makes. */
  private static List<InstanceField> fieldsBuiltAnew(Object owner) {
    HookCode hooks = HookCode.of(owner.getClass());
    List<InstanceField> fields = new ArrayList<>(InstanceField.allOf(owner.getClass()));
    fields.removeIf(field -> !(Anatomy.isSerializable(field.declarer()) ? hooks.builtAnew : hooks.mayChange).contains(field.field));
    return fields;
  }

  private static boolean isViewType(Class<?> type) {
    return Collection.class.isAssignableFrom(type)
        || Map.class.isAssignableFrom(type)
        || Iterator.class.isAssignableFrom(type)
        || Enumeration.class.isAssignableFrom(type);
  }

  /** The objects in a written view's fields whose own hooks load them. None if the JDK's streams take the view. */
  private List<Object> ownersOf(Object view) {
    List<Object> parts = Held.by(view);
    parts.removeIf(part -> nodes.nodeOf(part) == 0);
    if (view instanceof Serializable && parts.stream().allMatch(Serializable.class::isInstance)) {
      return List.of();
    }
    parts.removeIf(part -> Jdk.owns(part.getClass()) || !isLoadedByHooks(part));
    return parts;
  }

  /** An earlier dump of the same Pickler may have written it. */
  private boolean isLoadedByHooks(Object object) {
    Codec written = nodes.codec(nodes.nodeOf(object));
    return (written == ExternalCodec.INSTANCE ? Codecs.of(object.getClass()) : written).has(Codec.Trait.HOOKED);
  }

  /** Such a view may hold a mere position, in a table or a ring that will be laid out anew. */
  private static boolean mayHoldPosition(Object view, Object owner) {
    boolean hasNumber = InstanceField.allOf(view.getClass()).stream().anyMatch(field -> field.type() == int.class);
    return view instanceof Iterator && (owner instanceof Map || owner instanceof Set || owner instanceof Queue)
        || view instanceof Map.Entry && owner instanceof Map && hasNumber;
  }

  private boolean pointsInto(Object view, Object owner) {
    Set<Object> storage = dropped.computeIfAbsent(owner, key -> droppedStorage(owner, Held.by(owner)));
    if (!storage.isEmpty() && mayHoldPosition(view, owner)) {
      return true;
    }
    Set<Object> seen = Held.identitySet(List.of(view, owner));
    List<Object> level = List.of(view);
    for (int depth = 0; depth < DEPTH && !storage.isEmpty(); depth++) {
      List<Object> next = new ArrayList<>();
      for (Object each : level) {
        for (Object part : Held.by(each)) {
          if (storage.contains(part)) {
            return true;
          }
          if (isViewType(part.getClass()) && !Containers.holdsOwnElements(part) && seen.add(part)) {
            next.add(part);
          }
        }
      }
      level = next;
    }
    return false;
  }

  private static Refusal refusal(Object owner) {
    return new Refusal(
        "it points into the storage of a " + owner.getClass().getName() + ", which that class's readObject"
            + " builds anew (keep the collection itself, and take the view, the iterator or the entry from its copy)");
  }

  /** The storage behind some of the owner's parts that its hooks do not keep. Empties {@code work}. */
  private Set<Object> droppedStorage(Object owner, List<Object> work) {
    Set<Object> storage = Held.identitySet(List.of());
    // A hook may write its elements one by one, or all in an array.
    List<Object> written = referredToBy(owner);
    for (InstanceField field : fieldsBuiltAnew(owner)) {
      // The hook takes the elements out of its copy of such storage, and drops that copy.
      written.removeIf(each -> field.width == 0 && each == field.get(owner));
    }
    Set<Object> seen = Held.identitySet(written);
    for (Object each : written) {
      seen.addAll(referredToBy(each));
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
        work.addAll(Held.by(each));
      }
    }
    return storage;
  }

  private List<Object> referredToBy(Object object) {
    return Arrays.stream(nodes.targets(nodes.nodeOf(object))).mapToObj(nodes::object).collect(Collectors.toList());
  }

  /** A collection, an array, an entry or a node. The views that an owner caches are none of these. */
  private static boolean isStorage(Object object, Object owner) {
    Class<?> type = object.getClass();
    if (type.isArray()) {
      return Array.getLength(object) > 0;
    }
    if (Jdk.owns(type) || isViewType(type) && Anatomy.isSerializable(type)) {
      return Containers.holdsOwnElements(object) || !Jdk.owns(type)
          || object instanceof Map.Entry && !(object instanceof Serializable);
    }
    return object instanceof Map.Entry || isNestedIn(type, owner) && !isViewOf(object, owner);
  }

  private static boolean isNestedIn(Class<?> type, Object owner) {
    return type.getEnclosingClass() != null && type.getEnclosingClass().isInstance(owner);
  }

  private static boolean isViewOf(Object object, Object owner) {
    return isViewType(object.getClass()) && Held.identitySet(Held.by(object)).contains(owner);
  }

  private static boolean isPartOfJdkCollection(Object object) {
    Class<?> outer = object.getClass().getEnclosingClass();
    return outer != null && Jdk.owns(outer) && isViewType(outer);
  }
}
