package contract;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;

/** A plain base class with listeners, which the hooks of other classes register again. */
public class Announced {
  public final UUID id = UUID.randomUUID();
  public final Map<String, String> settings = new HashMap<>();
  public final BitSet slots = new BitSet();
  public String title;
  final Map<String, List<Supplier<String>>> listeners = new HashMap<>();

  void listen(String topic, Supplier<String> listener) {
    listeners.computeIfAbsent(topic, key -> new ArrayList<>()).add(listener);
  }

  public List<String> fire() {
    List<String> heard = new ArrayList<>();
    listeners.values().forEach(some -> some.forEach(each -> heard.add(each.get())));
    return heard;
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

  /** Registers itself and a new lambda, takes a slot, and keeps a view of the settings. */
  public abstract static class View implements Supplier<String>, Serializable {
    private static final long serialVersionUID = 1L;
    private final Model model;
    private final String name;
    private transient Supplier<String> echo;
    private transient Map<String, String> settings;
    private transient UUID modelId;

    View(Model model, String name) {
      this.model = model;
      this.name = name;
      attach();
    }

    final void attach() {
      echo = () -> name + " again";
      model.listen("name", this);
      model.listen("echo", echo);
      model.slots.set(model.slots.nextClearBit(0));
      settings = Collections.unmodifiableMap(model.settings);
      modelId = model.id;
    }

    public void stopEchoing() {
      model.listeners.get("echo").remove(echo);
    }

    public boolean isInStepWithModel() {
      model.settings.put("later", name);
      return modelId.equals(model.id) && settings.equals(model.settings);
    }

    @Override
    public String get() {
      return name;
    }
  }

  public static final class Reading extends View {
    private static final long serialVersionUID = 1L;

    public Reading(Model model, String name) {
      super(model, name);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      attach();
    }
  }

  public static final class Resolving extends View {
    private static final long serialVersionUID = 1L;

    public Resolving(Model model, String name) {
      super(model, name);
    }

    private Object readResolve() {
      attach();
      return this;
    }
  }

  public static final class Validating extends View {
    private static final long serialVersionUID = 1L;

    public Validating(Model model, String name) {
      super(model, name);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      in.registerValidation(this::attach, 0);
    }
  }
}
