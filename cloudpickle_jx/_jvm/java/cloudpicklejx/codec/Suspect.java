package cloudpicklejx.codec;

import cloudpicklejx.LoadFailure;

/** A container whose keys may not yet have hashed or compared as they finally will. */
public abstract class Suspect {
  protected final Object container;
  /** Whether the container holds all of its contents. */
  protected boolean holdsAll;
  /** Why the last attempt failed, if it threw. */
  Throwable failure;

  protected Suspect(Object container) {
    this.container = container;
  }

  /** Whether a lookup finds every key. */
  protected abstract boolean isSound();

  /** Returns false if some keys turn out to be equal, or do not exist yet. */
  protected abstract boolean rebuild();

  /** The last resort, once the keys are final. Returns whether it could. */
  protected abstract boolean buildWithEqualKeys();

  /** Called after a build that may have to be done again. */
  protected void remember() {}

  public final boolean isBuilt() {
    return holdsAll;
  }

  /** The first attempt, unless the container has its contents already. */
  public final void buildForNow() {
    if (!holdsAll) {
      repair();
    }
  }

  /** Returns whether the container was right as it stood. */
  public final boolean repair() {
    boolean wasRight = attempt();
    if (!wasRight && holdsAll && failure == null) {
      remember();
    }
    return wasRight;
  }

  final boolean attempt() {
    try {
      failure = null;
      if (holdsAll && isSound()) {
        return true;
      }
      holdsAll = rebuild();
    } catch (RuntimeException | StackOverflowError e) {
      // An unfinished key throws from hashCode; a later attempt finds it finished.
      failure = e;
    }
    return false;
  }

  /** For a container that no attempt has made sound. Throws unless its keys are merely equal. */
  final void conclude() {
    String name = container.getClass().getName();
    if (failure != null) {
      throw LoadFailure.during(name, failure);
    }
    if (holdsAll || !buildWithEqualKeys()) {
      throw new LoadFailure(
          "a " + name + " cannot be rebuilt: after loading, its keys are equal to each other or"
              + " hash differently each time");
    }
  }
}
