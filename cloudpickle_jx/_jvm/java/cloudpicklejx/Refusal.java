package cloudpicklejx;

import java.io.NotSerializableException;

/** An object that cannot be copied. The message is the reason. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private String typeName;
  private int node;
  private String withoutData;

  public Refusal(String reason) {
    super(reason);
  }

  public Refusal(String reason, Throwable cause) {
    super(reason, cause);
  }

  /** For code of the object's own that threw. The cure may be null. */
  public static Refusal ofThrown(Throwable error, String cure) {
    String ending = cure == null ? "" : " (" + cure + ")";
    Refusal refusal = new Refusal("writing it threw " + error + ending, error);
    if (!(error instanceof NotSerializableException)) {
      refusal.withoutData = "writing it threw " + error.getClass().getName() + ending;
    }
    return refusal;
  }

  /** The reason, without the message of an exception, which may quote the application's data. */
  public String reasonWithoutData() {
    return withoutData != null ? withoutData : getMessage();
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
