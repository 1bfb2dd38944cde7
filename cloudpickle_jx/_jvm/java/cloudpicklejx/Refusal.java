package cloudpicklejx;

/** An object that cannot be copied. The message is the reason. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private String typeName;
  private int node;

  public Refusal(String reason) {
    super(reason);
  }

  public Refusal(String reason, Throwable cause) {
    super(reason, cause);
  }

  /** The innermost object is the first to be blamed, and stays so. */
  public Refusal blame(int node, Object culprit) {
    if (typeName == null) {
      this.node = node;
      typeName = culprit.getClass().getTypeName();
    }
    return this;
  }

  public String typeName() {
    return typeName;
  }

  public int node() {
    return node;
  }
}
