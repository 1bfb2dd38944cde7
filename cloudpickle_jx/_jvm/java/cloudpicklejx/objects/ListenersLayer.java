package cloudpicklejx.objects;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Fields;
import cloudpicklejx.codec.Layer;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.codec.ScalarCodec;
import cloudpicklejx.objects.ListenerStore.Registration;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * The listeners of a PropertyChangeSupport, a VetoableChangeSupport, an EventListenerList, or a
 * Serializable subclass of Observable.
 *
 * <p>The JDK's streams drop all observers, and the listeners that are not Serializable. Classes written for them
 * register those again in readObject. So hooks first see what they see there. The other listeners are
 * loaded afterwards, and go back to their places unless a hook has registered a successor.
 */
final class ListenersLayer extends Layer {
  private final ListenerStore store;
  /** What the class has besides its listeners. */
  private final Fields others;

  ListenersLayer(Class<?> owner) {
    super(owner, Kind.LISTENERS);
    store = new ListenerStore(owner);
    List<InstanceField> fields = new ArrayList<>(InstanceField.declaredBy(owner));
    fields.removeIf(field -> !field.name.equals("source") && !field.name.equals("changed"));
    others = new Fields(fields);
  }

  @Override
  public void write(Object object, RecordWriter out) {
    List<Registration> kept = store.read(object);
    // The JDK's components register their own inner classes again when they are loaded.
    kept.removeIf(each -> !(each.listener instanceof Serializable) && isInsideJdkClass(each.listener.getClass()));
    out.data.writeCount(kept.size());
    for (Registration each : kept) {
      out.data.writeCount(each.listener instanceof Serializable && Anatomy.isSerializable(owner) ? 1 : 0);
      out.writeReference(each.topic);
      out.writeReference(each.listener);
    }
    others.write(object, out);
  }

  private static boolean isInsideJdkClass(Class<?> type) {
    return Jdk.owns(type) && type.getName().contains("$");
  }

  @Override
  public void fill(Object shell, RecordReader in) {
    int count = in.readCount();
    in.skip(count);
    in.skipReferences(2 * count);
    others.fill(shell, in);
  }

  @Override
  public boolean needsFinish() {
    return true;
  }

  @Override
  public void finish(Object shell, RecordReader in) {
    store.write(shell, List.of());
    Object[] listeners = new Object[in.readCount()];
    Registration[] stored = new Registration[listeners.length];
    List<Registration> early = new ArrayList<>();
    for (int i = 0; i < listeners.length; i++) {
      boolean isSeenByHooks = in.readCount() != 0;
      Object topic = in.take();
      if (!isSeenByHooks) {
        in.linkElements(listeners, i, i + 1);
      }
      boolean isThere = isSeenByHooks && in.takeInto(listeners, i, false);
      stored[i] = new Registration(topic, isThere ? listeners[i] : null);
      if (isThere) {
        early.add(stored[i]);
      }
    }
    others.fill(shell, in);
    // The hooks of the listeners themselves may have registered some.
    early.addAll(store.read(shell));
    store.write(shell, early);
    in.afterWalk(() -> restore(shell, stored, listeners));
  }

  /** @param stored the registrations in their first order; those that no hook has seen lack their listener */
  private void restore(Object shell, Registration[] stored, Object[] listeners) {
    Set<Registration> unplaced = new LinkedHashSet<>(store.read(shell));
    Registration[] placed = new Registration[stored.length];
    Map<Object, Integer> numbers = new IdentityHashMap<>();
    Function<Object, Object> identity = object -> numbers.computeIfAbsent(object, key -> numbers.size());
    // What a stored listener has in common with the one that takes its place, surest first. The first is for those
    // that hooks have seen. The third is for lambdas, of which each expression is a class of its own.
    List<Function<Object, Object>> likenesses =
        List.of(
            identity,
            listener -> List.of(listener.getClass(), identity.apply(ownerOf(listener))),
            listener -> List.of(listener.getClass().getName().split("\\$", 2)[0], identity.apply(ownerOf(listener))),
            Object::getClass);
    for (Function<Object, Object> likeness : likenesses) {
      Map<Object, Deque<Registration>> candidates = new HashMap<>();
      for (Registration each : unplaced) {
        candidates.computeIfAbsent(Arrays.asList(each.topic, likeness.apply(each.listener)), key -> new ArrayDeque<>())
            .add(each);
      }
      for (int i = 0; i < stored.length; i++) {
        if (placed[i] == null && (stored[i].listener != null) == (likeness == identity)) {
          Deque<Registration> alike = candidates.get(Arrays.asList(stored[i].topic, likeness.apply(listeners[i])));
          placed[i] = alike == null ? null : alike.poll();
          unplaced.remove(placed[i]);
        }
      }
    }
    List<Registration> all = new ArrayList<>();
    for (int i = 0; i < stored.length; i++) {
      if (placed[i] != null) {
        all.add(placed[i]);
      } else if (stored[i].listener == null) {
        all.add(new Registration(stored[i].topic, listeners[i]));
      }
    }
    all.addAll(unplaced);
    store.write(shell, all);
  }

  /** An inner class's outer object, or else the first object that the listener holds. Null if it holds none. */
  private static Object ownerOf(Object listener) {
    Object first = null;
    for (InstanceField field : InstanceField.allOf(listener.getClass())) {
      Object held = field.width == 0 ? field.get(listener) : null;
      if (!ScalarCodec.isValue(held) && (first == null || field.name.startsWith("this$"))) {
        first = held;
      }
    }
    return first;
  }
}
