package fixed;

import java.io.*;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.*;

/** Classes that one test each needs. */
public final class Odd {
  private Odd() {}

  public static class Secrets {
    public record Account(String user) {}

    static final class Login {
      final String password = secret("constant");
      int attempts;
    }

    static final Login LOGIN = new Login();
    static final String FINAL = secret("final");
    static final Map<String, Account> BY_TOKEN = Map.of(secret("key"), new Account("ada"));
    static final Random STRONG = new SecureRandom();
    static String variable = secret("variable");
    static char[] letters = secret("letters").toCharArray();
    final Login login = LOGIN;
    final Account account = BY_TOKEN.values().iterator().next();

    static String secret(String kind) { return "hunter2 " + kind; }
    public boolean isWhole() { return login == LOGIN && BY_TOKEN.containsValue(account); }
  }

  public static class Sleeper {
    public static final Object MARKER = new Object();
    public static int count;
    static { System.setProperty("fixed.awake", "yes"); }
  }

  public static class Waker {
    public Sleeper sleeper;
    public Class<?> kind = Sleeper.class;
    public Object marker = new Object();

    public static Object wake() { return Sleeper.MARKER; }
  }

  public static class Late {
    public record Coin(int value) {}

    public static final Coin[] PURSE = new Coin[1];
    public static final Map<String, Coin> BY_NAME = new HashMap<>();
    private static Late only;
    public final List<String> notes = new ArrayList<>();
    private Late() {}

    public static Late get() { return only == null ? only = new Late() : only; }
  }

  public static class Shuffled {
    public record Card(String name) {}

    public static final List<Card> DECK = new ArrayList<>();
    public static final Instant STARTED = Instant.now();
  }

  public record Moment(long time) {}

  public static class Begun {
    public static final long STARTED = System.nanoTime();
    public static final Moment FIRST = new Moment(System.nanoTime());
    public static int level;
  }

  public static class Sized {
    public static final int[] CELLS = new int[Integer.getInteger("fixed.size", 1)];
    public static int level;
  }

  public static class Nested {
    public static int level;
    static class Inner { static int level; }
    public static void use() { Inner.level++; }
  }

  public static class Pooling {
    static final Map<String, Object> HELPERS = new HashMap<>(Map.of("poller", new Thread()));
    public static int level;
  }

  public static class Watched {
    public record Key(int number) {}

    static final Map<Key, String> NOTES = new WeakHashMap<>();
    public static Key key = new Key(1);
    static { NOTES.put(key, "seen"); }

    public static boolean isForgotten() throws InterruptedException {
      key = null;
      for (int i = 0; i < 20 && !NOTES.isEmpty(); i++) {
        System.gc();
        Thread.sleep(10);
      }
      return NOTES.isEmpty();
    }
  }

  public static class Forgetful implements Serializable {
    private static final long serialVersionUID = 1;
    public transient StringBuilder notes = new StringBuilder("kept");
  }

  public static class Lossy implements Serializable {
    private static final long serialVersionUID = 1;
    public transient String dropped = "hunter2";
    public transient int count = 31337;
    public transient Object unset;
    public transient List<String> rebuilt = new ArrayList<>();
    static final int[] NONE = {};
    int[] constant = NONE;

    private void readObject(ObjectInputStream in) { rebuilt = new ArrayList<>(); }
  }

  public static class Agent {
    public transient List<String> inbox = new ArrayList<>();
    public transient Random random;
  }

  public static class Trader extends Agent implements Serializable {
    private static final long serialVersionUID = 1;

    public Trader() {
      inbox.add("offer");
      random = new Random();
    }

    private void readObject(ObjectInputStream in) {}
  }

  public static class Registered {
    static final List<Registered> ALL = new ArrayList<>();
    static final int[] STEPS = {1, 2};
    static String title = "hunter2";
    static boolean ready = true;
    static int count;
    static final int LIMIT = 3;
    static Random dice = new Random();
    public Object part;

    public Registered() { ALL.add(this); }
  }

  public static final class Server {
    public static final Server INSTANCE = new Server();
    Thread poller = new Thread();
    int polls;
    private Server() {}
  }

  public static class Unhurried {
    static final class Sleeper { static final Object MARKER = new Object(); }

    public static Object load() { return Sleeper.class; }
    public static Object marker() { return Sleeper.MARKER; }
  }
}
