package cloudpicklejx.copy;

/** How {@link DirectCopy} copies the objects of one class. Two steps, so that cycles and depth need no recursion. */
public interface Copier {
  /** A copy whose references {@link #copyReferences} sets, or null if that takes records. */
  default Object copyShell(Object object, DirectCopy copier) {
    return null;
  }

  default void copyReferences(Object object, Object shell, DirectCopy copier) {}
}
