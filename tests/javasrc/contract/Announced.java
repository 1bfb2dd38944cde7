package contract;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** A plain base class with listeners, which the hooks of other classes register again. */
public class Announced {
  public Collection<Consumer<List<String>>> listeners = new ArrayList<>();

  public List<String> fire() {
    List<String> heard = new ArrayList<>();
    listeners.forEach(each -> each.accept(heard));
    return heard;
  }

  public void addStranger() {
    listeners.add(heard -> heard.add("stranger"));
  }

  public static class Model extends Announced implements Serializable {
    private static final long serialVersionUID = 1L;
  }

  /** Its own hook leaves the base class alone. */
  public static class QuietModel extends Model {
    private static final long serialVersionUID = 1L;

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
    }
  }

  /** Its own hook may write to the base class, so a load starts from that class's constructor. */
  public static class HookedModel extends Model {
    private static final long serialVersionUID = 1L;

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      listeners.remove(null);
    }
  }

  /** Registers itself, and a new lambda. */
  public static final class View implements Consumer<List<String>>, Serializable {
    private static final long serialVersionUID = 1L;
    private final Model model;
    private final String name;
    private transient Consumer<List<String>> echo;

    public View(Model model, String name) {
      this.model = model;
      this.name = name;
      listen();
    }

    private void listen() {
      echo = heard -> heard.add(name + " again");
      model.listeners.add(this);
      model.listeners.add(echo);
    }

    public void stopEchoing() {
      model.listeners.remove(echo);
    }

    @Override
    public void accept(List<String> heard) {
      heard.add(name);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      listen();
    }
  }
}
