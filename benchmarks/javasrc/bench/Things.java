package bench;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The objects that the benchmark copies. */
public final class Things {
  private Things() {}

  public enum Heading { NORTH, EAST, SOUTH, WEST }

  public static final class Unit implements Serializable {
    private static final long serialVersionUID = 1L;
    public final String name;
    public int x;
    public int y;

    Unit(int number) {
      name = "unit_" + number;
      x = number;
    }
  }

  /** Unit's twin, which is not Serializable. */
  public static final class PlainUnit {
    public final String name;
    public int x;
    public int y;

    PlainUnit(int number) {
      name = "unit_" + number;
      x = number;
    }
  }

  public static final class World implements Serializable {
    private static final long serialVersionUID = 1L;
    public final ArrayList<Unit> units = new ArrayList<>(units(4));
    public final Random random = new Random(1);
  }

  public static List<Unit> units(int count) {
    List<Unit> units = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      units.add(new Unit(i));
    }
    return units;
  }

  public static List<PlainUnit> plainUnits(int count) {
    List<PlainUnit> units = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      units.add(new PlainUnit(i));
    }
    return units;
  }
}
