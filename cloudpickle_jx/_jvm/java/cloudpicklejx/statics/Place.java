package cloudpicklejx.statics;

import cloudpicklejx.recipes.Recipe;

/** Where a JVM keeps a constant or a singleton. */
public final class Place {
  public enum Kind {
    /** A final field, whose object is the same constant in every JVM. */
    CONSTANT,
    /** A field or a container, whose object is the same constant in another JVM only if the two are alike. */
    VALUE,
    /** The JVM's pool of string literals. */
    LITERAL,
    /** The result of a recipe's calls. */
    RECIPE,
    SINGLETON
  }

  public final Kind kind;
  public final StaticField field;
  /** Null unless the constant is an element of the field's container. */
  public Step step;
  /** Whether that container may hold another element that is like it, so that only its place tells which it is. */
  public boolean mayHaveDouble;
  public Recipe recipe;

  /** How a container leads to one of its elements. */
  public static final class Step {
    /** The step to the container itself, or null. */
    public final Step outer;
    /** The position in an array or a list; otherwise -1. */
    public final int index;
    /** The key that leads to a map's value, or an InstanceField. Null for a set's element and for a map's key. */
    public final Object key;

    Step(Step outer, int index, Object key) {
      this.outer = outer;
      this.index = index;
      this.key = key;
    }
  }

  Place(Kind kind, StaticField field) {
    this.kind = kind;
    this.field = field;
  }

  Place(StaticField container, Step step, boolean mayHaveDouble) {
    this(Kind.VALUE, container);
    this.step = step;
    this.mayHaveDouble = mayHaveDouble;
  }
}
