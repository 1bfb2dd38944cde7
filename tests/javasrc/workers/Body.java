package workers;

/** Reads a setting as it is initialized. It is not nested in World, whose public nested classes JPype initializes. */
public class Body {
  private static final int WEIGHT = 2 * World.gravity;
  private static int made;
  public final int id = ++made;

  public int weight() { return WEIGHT; }
}
