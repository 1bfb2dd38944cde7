package fixed;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;

/** Static state for several threads to load at once. Its pauses give them time to overtake one another. */
public final class Raced {
  private Raced() {}

  static void pause() {
    LockSupport.parkNanos(50_000_000);
  }

  public static final class Unit {
    private static final AtomicInteger NEXT = new AtomicInteger();

    static {
      pause();
    }

    public final int id = NEXT.incrementAndGet();
  }

  public static final class Rule implements Serializable {
    private static final long serialVersionUID = 1L;
    public static Runnable onLoad = Raced::pause;
    public int weight;

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      onLoad.run();
      in.defaultReadObject();
    }
  }

  public static final class Rules {
    private static Rules instance;
    public final List<Rule> all = new ArrayList<>();
    public IntSupplier referee;

    private Rules() {}

    public static synchronized Rules get() {
      if (instance == null) {
        instance = new Rules();
      }
      return instance;
    }
  }

  public static final class Word {
    private static final Map<String, Word> ALL = new HashMap<>();
    public final String text;

    private Word(String text) {
      this.text = text;
    }

    public static synchronized Word of(String text) {
      return ALL.computeIfAbsent(text, Word::new);
    }
  }

  public static final class Tag {
    private static final Set<Tag> ALL = new HashSet<>();
    public final int number;

    private Tag(int number) {
      this.number = number;
    }

    public static synchronized Tag of(int number) {
      Tag tag = ALL.stream().filter(each -> each.number == number).findAny().orElse(new Tag(number));
      ALL.add(tag);
      return tag;
    }
  }
}
