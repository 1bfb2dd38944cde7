package fixed;

/** An object whose answer depends on static fields. No two cases share a class. */
public interface Case {
  /** Uses the object, and may change it. */
  String answer();
}
