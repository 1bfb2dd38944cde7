package cloudpicklejx.statics;

import cloudpicklejx.recipes.Recipe;

/** Where a load finds a constant. */
final class Place {
  enum Kind {
    /** A final field, whose object is a constant whatever it holds, and has no fields to carry. */
    MARKER,
    /** A final field, whose object is a constant if it holds only values and constants. */
    FINAL,
    /** The field of a singleton or an enum constant, which its class's initializer sets. */
    EAGER,
    /** The field of a singleton that is made at its first use. */
    LAZY,
    /** A final field or a container, whose object counts only if the loader's is like it. */
    VALUE,
    /** The JVM's pool of string literals. */
    LITERAL,
    /** The result of a recipe's calls. */
    RECIPE
  }

  static final Place LITERAL = new Place(Kind.LITERAL, null, null, null);

  final Kind kind;
  final StaticField field;
  /** Null unless the constant is an element of the field's container. */
  final StaticContainer.Step step;

  final Recipe.Match recipe;

  Place(Kind kind, StaticField field) {
    this(kind, field, null, null);
  }

  Place(Kind kind, StaticField field, StaticContainer.Step step, Recipe.Match recipe) {
    this.kind = kind;
    this.field = field;
    this.step = step;
    this.recipe = recipe;
  }
}
