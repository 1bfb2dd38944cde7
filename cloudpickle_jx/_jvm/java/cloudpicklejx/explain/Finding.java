package cloudpicklejx.explain;

/** One thing that a copy would lack. Python's class of the same name says what the parts mean. */
public final class Finding {
  public final String kind;
  /** The object concerned, or 0 for a class. */
  public final int node;
  public final String subject;
  public final String reason;

  Finding(String kind, int node, String subject, String reason) {
    this.kind = kind;
    this.node = node;
    this.subject = subject;
    this.reason = reason;
  }
}
