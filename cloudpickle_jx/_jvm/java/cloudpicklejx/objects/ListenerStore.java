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

/** Reads and replaces the listeners in one of the JDK's lists of them, with no call to a subclass's methods. */
abstract class ListenerStore {
  private static final String PROPERTIES = "java.beans.PropertyChangeSupport";
  private static final String VETOES = "java.beans.VetoableChangeSupport";
  private static final Set<String> OWNERS = Set.of(PROPERTIES, VETOES, "javax.swing.event.EventListenerList");

  static final class Registration {
    /** A property's name, null for all properties, or the listener's interface. */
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
    String name = owner.getName();
    return name.equals(PROPERTIES) ? new Properties() : name.equals(VETOES) ? new Vetoes() : new Events(owner);
  }

  abstract List<Registration> read(Object holder);

  abstract void write(Object holder, List<Registration> registrations);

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
