package contract;

import java.beans.*;
import java.io.*;
import java.util.*;
import javax.swing.event.*;

/** A model whose views register their listeners again when they are loaded, as the JDK's streams require. */
@SuppressWarnings({"serial", "deprecation"})
public final class Watched extends Observable implements Serializable {
  public final PropertyChangeSupport changes = new PropertyChangeSupport(this);
  public final List<String> heard = new ArrayList<>();
  final VetoableChangeSupport vetoes = new VetoableChangeSupport(this);
  final EventListenerList listeners = new EventListenerList();

  public List<String> fire() throws PropertyVetoException {
    heard.clear();
    changes.firePropertyChange("size", 1, 2);
    vetoes.fireVetoableChange("size", 1, 2);
    for (ChangeListener each : listeners.getListeners(ChangeListener.class)) each.stateChanged(null);
    setChanged();
    notifyObservers();
    return heard;
  }

  /** Listeners that no hook knows of. */
  public Object addStranger() {
    changes.addPropertyChangeListener(event -> heard.add("stranger"));
    vetoes.addVetoableChangeListener("size", event -> heard.add("stranger"));
    listeners.add(ChangeListener.class, event -> heard.add("stranger"));
    addObserver((model, argument) -> heard.add("stranger"));
    return "stranger";
  }

  public static final class View implements Serializable {
    final Watched model;
    final String name;
    transient ChangeListener listener;

    public View(Watched model, String name) {
      this.model = model;
      this.name = name;
      model.changes.addPropertyChangeListener(event -> model.heard.add(this.name));
      listen();
    }

    private void listen() {
      model.addObserver((source, argument) -> model.heard.add(name));
      model.vetoes.addVetoableChangeListener("size", event -> model.heard.add(name));
      listener = new ChangeListener() {
        @Override public void stateChanged(ChangeEvent event) { model.heard.add(name); }
      };
      model.listeners.add(ChangeListener.class, listener);
    }

    public void stopListening() { model.listeners.remove(ChangeListener.class, listener); }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      model.changes.addPropertyChangeListener(event -> model.heard.add(name));
      listen();
    }
  }
}
