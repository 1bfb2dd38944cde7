package cloudpicklejx.containers;

import cloudpicklejx.LoadFailure;

/** A container whose keys may not yet have hashed or compared as they finally will. */
public abstract class Suspect {
  public final Object container;
  /** Whether the container holds all of its contents. */
  public boolean built;
  /** Why the last attempt failed, if it threw. */
  public Throwable failure;

  public Suspect(Object container) {
    this.container = container;
  }

  public abstract boolean isSound();

  /** Returns false if some keys turn out to be equal. */
  public abstract boolean rebuild();

  /** Returns whether the container was right as it stood. */
  public final boolean repair() {
    try {
      if (built && isSound()) {
        return true;
      }
      failure = null;
      built = rebuild();
    } catch (RuntimeException | StackOverflowError e) {
      // An unfinished key throws from hashCode; a later attempt finds it finished.
      failure = e;
    }
    return false;
  }

  public final LoadFailure giveUp() {
    String name = container.getClass().getName();
    if (failure != null) {
      return LoadFailure.during(name, failure);
    }
    return new LoadFailure(
        "a " + name + " cannot be rebuilt: after loading, its keys are equal to each other or"
            + " hash differently each time");
  }
}
