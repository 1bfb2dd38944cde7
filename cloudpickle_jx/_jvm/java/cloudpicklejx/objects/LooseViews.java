package cloudpicklejx.objects;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.ScalarCodec;
import cloudpicklejx.write.Nodes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;

/**
 * Does what {@link DetachedViews} does, for the entries and the views that do not know whose storage they show.
 *
 * <p>The owner may come before or after them in the graph, so both are looked for once a root is written.
 */
public final class LooseViews {
  /** By storage that a hook builds anew: the object with that hook. */
  private final Map<Object, Object> owners = new IdentityHashMap<>();
  /** By what a written view shows, or by a written entry: that one's node. */
  private final Map<Object, Integer> shown = new IdentityHashMap<>();
  private int nodesSearched = 1;

  public static boolean covers(Class<?> type) {
    boolean isView = Collection.class.isAssignableFrom(type) || Iterator.class.isAssignableFrom(type);
    return !Anatomy.isSerializable(type) && (isView || Map.Entry.class.isAssignableFrom(type));
  }

  /** Looks at the nodes that are new since the last call. */
  public void check(Nodes nodes, ObjIntConsumer<Refusal> refuse) {
    List<Object> fresh = new ArrayList<>();
    for (; nodesSearched < nodes.size(); nodesSearched++) {
      Object object = nodes.object(nodesSearched);
      if (covers(object.getClass())) {
        for (Object each : shownBy(object)) {
          shown.putIfAbsent(each, nodesSearched);
          fresh.add(each);
        }
      } else if (nodes.codec(nodesSearched).has(Codec.Trait.HOOKED) && !Classes.isJdk(object.getClass())) {
        for (Object each : DetachedViews.droppedStorage(object, rebuiltPartsOf(object), nodes)) {
          owners.put(each, object);
          fresh.add(each);
        }
      }
    }
    for (Object each : fresh) {
      Object owner = owners.get(each);
      Integer node = owner == null ? null : shown.remove(each);
      if (node != null && !nodes.isReachedThrough(node, owner)) {
        refuse.accept(DetachedViews.refusal(owner), node);
      }
    }
  }

  private static List<Object> shownBy(Object view) {
    List<Object> parts = DetachedViews.partsOf(view);
    if (view instanceof Map.Entry) {
      // An application's entry may be a wrapper around another.
      parts.removeIf(each -> Classes.isJdk(view.getClass()) || !(each instanceof Map.Entry));
      parts.add(view);
    }
    return parts;
  }

  /** A transient field of any other object may merely point at a collection that lives elsewhere. */
  private static List<Object> rebuiltPartsOf(Object owner) {
    if (owner instanceof Map || owner instanceof Collection) {
      return DetachedViews.partsOf(owner);
    }
    List<Object> parts = new ArrayList<>();
    for (InstanceField field : HookCode.of(owner.getClass()).fieldsBuiltAnew()) {
      if (field.width == 0 && !ScalarCodec.isValue(field.get(owner))) {
        parts.add(field.get(owner));
      }
    }
    return parts;
  }
}
