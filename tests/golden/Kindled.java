import java.io.Serializable;
import java.util.*;

abstract class Kindling {
  Kindling() { kindle(); }

  abstract void kindle();
}

/** Its superclass has no fields, and a constructor that sets one of its own. Golden streams hold one, so it must never change. */
public class Kindled extends Kindling implements Serializable {
  private static final long serialVersionUID = 1L;
  public transient List<String> logs;

  @Override
  void kindle() { logs = new ArrayList<>(List.of("oak")); }
}
