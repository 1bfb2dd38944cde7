package workers;

import java.util.ArrayList;
import java.util.List;

/** What a script sets up in Java before it starts its workers. */
public class World {
  public static int gravity = 10;
  private static String map = "small";

  public static void useMap(String name) { map = name; }
  public static String describe() { return gravity + " " + map + " " + Roster.get().names; }

  public static class Roster {
    private static final Roster INSTANCE = new Roster();
    public final List<String> names = new ArrayList<>();

    private Roster() {}
    public static Roster get() { return INSTANCE; }
  }
}
