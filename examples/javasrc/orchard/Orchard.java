package orchard;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A seeded game: pickers walk a grid and score by reaching the apple. Nothing is Serializable. */
public final class Orchard {
  public static final int SIZE = 5;

  public enum Step {
    NORTH(0, 1), EAST(1, 0), SOUTH(0, -1), WEST(-1, 0);

    final int dx;
    final int dy;

    Step(int dx, int dy) {
      this.dx = dx;
      this.dy = dy;
    }
  }

  public static final class Picker {
    public final String name;
    int x;
    int y;

    Picker(String name) {
      this.name = name;
    }
  }

  public final List<Picker> pickers = new ArrayList<>();
  private final Random random = new Random(0);
  private int appleX;
  private int appleY;

  public Orchard(int count) {
    for (int i = 0; i < count; i++) {
      pickers.add(new Picker("picker_" + i));
    }
  }

  public void seed(long seed) {
    random.setSeed(seed);
  }

  public void reset() {
    for (Picker picker : pickers) {
      picker.x = random.nextInt(SIZE);
      picker.y = random.nextInt(SIZE);
    }
    growApple();
  }

  /** Returns the reward. A picker of another orchard is an error, which shows a bad copy up. */
  public double walk(Picker picker, Step step) {
    if (!pickers.contains(picker)) {
      throw new IllegalArgumentException(picker.name + " is not in this orchard");
    }
    picker.x = Math.max(0, Math.min(SIZE - 1, picker.x + step.dx));
    picker.y = Math.max(0, Math.min(SIZE - 1, picker.y + step.dy));
    if (picker.x != appleX || picker.y != appleY) {
      return 0;
    }
    growApple();
    return 1;
  }

  /** Where the apple is, seen from the picker. */
  public float[] look(Picker picker) {
    return new float[] {appleX - picker.x, appleY - picker.y};
  }

  private void growApple() {
    appleX = random.nextInt(SIZE);
    appleY = random.nextInt(SIZE);
  }
}
