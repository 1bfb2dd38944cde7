package cloudpicklejx.objects;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.ArrayList;
import java.util.EventListenerProxy;
import java.util.List;
import java.util.Set;
import java.util.Vector;

/** Reads and replaces the listeners in one of the JDK's lists of them, with no call to a subclass's methods. */
abstract class ListenerStore {
  private static final String PROPERTIES = "java.beans.PropertyChangeSupport";
  private static final String VETOES = "java.beans.VetoableChangeSupport";
  private static final String OBSERVERS = "java.util.Observable";
  private static final Set<String> OWNERS =
      Set.of(PROPERTIES, VETOES, OBSERVERS, "javax.swing.event.EventListenerList");

  static final class Registration {
    /** A property's name, the listener's interface, or null for all that happens. */
    final Object topic;
    final Object listener;

    Registration(Object topic, Object listener) {
      this.topic = topic;
      this.listener = listener;
    }
  }

  static boolean covers(Class<?> owner) {
    return OWNERS.contains(owner.getName());
  }

  static ListenerStore of(Class<?> owner) {
    switch (owner.getName()) {
      case PROPERTIES: case VETOES: return new Support(owner);
      case OBSERVERS: return new Observers(owner);
      default: return new Events(owner);
    }
  }

  abstract List<Registration> read(Object holder);

  abstract void write(Object holder, List<Registration> registrations);

  private static final class Observers extends ListenerStore {
    private final InstanceField vector;

    Observers(Class<?> owner) {
      vector = InstanceField.find(owner, "obs");
    }

    @Override
    List<Registration> read(Object holder) {
      List<Registration> found = new ArrayList<>();
      for (Object each : ((Vector<?>) vector.get(holder)).toArray()) {
        found.add(new Registration(null, each));
      }
      return found;
    }

    @Override
    void write(Object holder, List<Registration> registrations) {
      Vector<Object> observers = new Vector<>();
      registrations.forEach(each -> observers.add(each.listener));
      vector.set(holder, observers);
    }
  }

  private static final class Events extends ListenerStore {
    private final InstanceField pairs;

    Events(Class<?> owner) {
      pairs = InstanceField.find(owner, "listenerList");
    }

    @Override
    List<Registration> read(Object holder) {
      Object[] items = (Object[]) pairs.get(holder);
      List<Registration> found = new ArrayList<>();
      for (int i = 0; i < items.length; i += 2) {
        found.add(new Registration(items[i], items[i + 1]));
      }
      return found;
    }

    @Override
    void write(Object holder, List<Registration> registrations) {
      List<Object> items = new ArrayList<>();
      for (Registration each : registrations) {
        items.add(each.topic);
        items.add(each.listener);
      }
      pairs.set(holder, items.toArray());
    }
  }

  /** PropertyChangeSupport and VetoableChangeSupport, which differ only in their names. */
  private static final class Support extends ListenerStore {
    private final InstanceField map;
    private final MethodHandle makeSupport;
    private final MethodHandle makeProxy;
    private final MethodHandle getListeners;
    private final MethodHandle addListener;
    private final MethodHandle getTopic;

    Support(Class<?> owner) {
      map = InstanceField.find(owner, "map");
      try {
        Class<?> listener = Class.forName(owner.getName().replace("Support", "Listener"));
        Class<?> proxy = Class.forName(listener.getName() + "Proxy");
        Lookup lookup = MethodHandles.publicLookup();
        makeSupport = lookup.unreflectConstructor(owner.getConstructor(Object.class));
        makeProxy = lookup.unreflectConstructor(proxy.getConstructor(String.class, listener));
        getListeners = lookup.unreflect(owner.getMethod("get" + listener.getSimpleName() + "s"));
        addListener = lookup.unreflect(owner.getMethod("add" + listener.getSimpleName(), listener));
        getTopic = lookup.unreflect(proxy.getMethod("getPropertyName"));
      } catch (ReflectiveOperationException e) {
        throw Access.unchecked(e);
      }
    }

    @Override
    List<Registration> read(Object holder) {
      Object twin = call(makeSupport, holder);
      map.copy(holder, twin);
      List<Registration> found = new ArrayList<>();
      for (Object each : (Object[]) call(getListeners, twin)) {
        found.add(
            getTopic.type().parameterType(0).isInstance(each)
                ? new Registration(call(getTopic, each), ((EventListenerProxy<?>) each).getListener())
                : new Registration(null, each));
      }
      return found;
    }

    @Override
    void write(Object holder, List<Registration> registrations) {
      Object twin = call(makeSupport, holder);
      for (Registration each : registrations) {
        call(addListener, twin, each.topic == null ? each.listener : call(makeProxy, each.topic, each.listener));
      }
      map.copy(twin, holder);
    }

    private static Object call(MethodHandle method, Object... arguments) {
      try {
        return method.invokeWithArguments(arguments);
      } catch (Throwable e) {
        throw Access.unchecked(e);
      }
    }
  }
}
