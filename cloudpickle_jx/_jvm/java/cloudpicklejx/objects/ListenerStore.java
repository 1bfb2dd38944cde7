package cloudpicklejx.objects;

import cloudpicklejx.access.InstanceField;
import java.beans.PropertyChangeListener;
import java.beans.PropertyChangeListenerProxy;
import java.beans.PropertyChangeSupport;
import java.beans.VetoableChangeListener;
import java.beans.VetoableChangeListenerProxy;
import java.beans.VetoableChangeSupport;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.Vector;

/** Reads and replaces the listeners in one of the JDK's lists of them, with no call to a subclass's methods. */
abstract class ListenerStore {
  private static final String PROPERTIES = "java.beans.PropertyChangeSupport";
  private static final String VETOES = "java.beans.VetoableChangeSupport";
  private static final String OBSERVERS = "java.util.Observable";
  private static final Set<String> OWNERS = Set.of(PROPERTIES, VETOES, OBSERVERS, "javax.swing.event.EventListenerList");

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
      case PROPERTIES: return new Properties();
      case VETOES: return new Vetoes();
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

  private static final class Properties extends ListenerStore {
    private final InstanceField map = InstanceField.find(PropertyChangeSupport.class, "map");

    @Override
    List<Registration> read(Object holder) {
      PropertyChangeSupport twin = new PropertyChangeSupport(holder);
      map.copy(holder, twin);
      List<Registration> found = new ArrayList<>();
      for (PropertyChangeListener each : twin.getPropertyChangeListeners()) {
        PropertyChangeListenerProxy named = each instanceof PropertyChangeListenerProxy ? (PropertyChangeListenerProxy) each : null;
        found.add(named == null ? new Registration(null, each) : new Registration(named.getPropertyName(), named.getListener()));
      }
      return found;
    }

    @Override
    void write(Object holder, List<Registration> registrations) {
      PropertyChangeSupport twin = new PropertyChangeSupport(holder);
      for (Registration each : registrations) {
        PropertyChangeListener listener = (PropertyChangeListener) each.listener;
        twin.addPropertyChangeListener(each.topic == null ? listener : new PropertyChangeListenerProxy((String) each.topic, listener));
      }
      map.copy(twin, holder);
    }
  }

  private static final class Vetoes extends ListenerStore {
    private final InstanceField map = InstanceField.find(VetoableChangeSupport.class, "map");

    @Override
    List<Registration> read(Object holder) {
      VetoableChangeSupport twin = new VetoableChangeSupport(holder);
      map.copy(holder, twin);
      List<Registration> found = new ArrayList<>();
      for (VetoableChangeListener each : twin.getVetoableChangeListeners()) {
        VetoableChangeListenerProxy named = each instanceof VetoableChangeListenerProxy ? (VetoableChangeListenerProxy) each : null;
        found.add(named == null ? new Registration(null, each) : new Registration(named.getPropertyName(), named.getListener()));
      }
      return found;
    }

    @Override
    void write(Object holder, List<Registration> registrations) {
      VetoableChangeSupport twin = new VetoableChangeSupport(holder);
      for (Registration each : registrations) {
        VetoableChangeListener listener = (VetoableChangeListener) each.listener;
        twin.addVetoableChangeListener(each.topic == null ? listener : new VetoableChangeListenerProxy((String) each.topic, listener));
      }
      map.copy(twin, holder);
    }
  }
}
