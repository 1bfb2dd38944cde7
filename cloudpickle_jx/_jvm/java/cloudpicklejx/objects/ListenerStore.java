package cloudpicklejx.objects;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.NamedFields;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.EventListener;
import java.util.List;
import java.util.Map;
import java.util.Vector;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads and replaces the listeners in one of the JDK's lists of them, with no call to a subclass's methods. */
final class ListenerStore {
  /** By class: the field with its listeners, which is a Vector, an array of pairs, or a map by topic. */
  private static final Map<String, String> FIELDS =
      Map.of(
          "java.util.Observable", "obs",
          "javax.swing.event.EventListenerList", "listenerList",
          "java.beans.PropertyChangeSupport", "map",
          "java.beans.VetoableChangeSupport", "map");

  private final InstanceField field;

  static final class Registration {
    /** A property's name, the listener's interface, or null for all that happens. */
    final Object topic;
    final Object listener;

    Registration(Object topic, Object listener) {
      this.topic = topic;
      this.listener = listener;
    }
  }

  ListenerStore(Class<?> owner) {
    field = InstanceField.find(owner, FIELDS.get(owner.getName()));
  }

  static boolean covers(Class<?> owner) {
    return FIELDS.containsKey(owner.getName());
  }

  List<Registration> read(Object holder) {
    Object store = field.get(holder);
    List<Registration> found = new ArrayList<>();
    if (store instanceof Vector) {
      ((Vector<?>) store).forEach(each -> found.add(new Registration(null, each)));
    } else if (store instanceof Object[]) {
      Object[] pairs = (Object[]) store;
      for (int i = 0; i < pairs.length; i += 2) {
        found.add(new Registration(pairs[i], pairs[i + 1]));
      }
    } else {
      synchronized (store) {
        Map<?, ?> byTopic = (Map<?, ?>) NamedFields.of(store.getClass()).get(store, "map");
        for (Map.Entry<?, ?> entry : (byTopic == null ? Map.of() : byTopic).entrySet()) {
          List.of((Object[]) entry.getValue()).forEach(each -> found.add(new Registration(entry.getKey(), each)));
        }
      }
    }
    return found;
  }

  void write(Object holder, List<Registration> all) {
    if (field.type() == Vector.class) {
      field.set(holder, all.stream().map(each -> each.listener).collect(Collectors.toCollection(Vector::new)));
    } else if (field.type().isArray()) {
      field.set(holder, all.stream().flatMap(each -> Stream.of(each.topic, each.listener)).toArray());
    } else {
      Object store = Access.allocate(field.type());
      MethodHandle add = Access.declaredMethod(field.type().getSuperclass(), "add", String.class, EventListener.class);
      try {
        for (Registration each : all) {
          add.invoke(store, each.topic, each.listener);
        }
      } catch (Throwable e) {
        throw Access.unchecked(e);
      }
      field.set(holder, store);
    }
  }
}
