package cloudpicklejx.access;

import cloudpicklejx.LoadFailure;

/** A number that a stream holds in a narrower type. It has the stream's name for its type, and the stream's width. */
public final class WidenedField extends InstanceField {
  private final InstanceField today;

  private WidenedField(InstanceField today, String storedType) {
    super(today.name, storedType);
    this.today = today;
  }

  /** Null unless Java widens the stored type to the field's. */
  public static InstanceField of(InstanceField today, String storedType) {
    boolean widens = today.isBound() && Primitives.widens(storedType, today.typeName);
    return widens ? new WidenedField(today, storedType) : null;
  }

  @Override
  public long bitsFrom(long stored) {
    Number widened = Primitives.convert(Primitives.numberOf(stored, typeName), today.type());
    if (widened == null) {
      throw LoadFailure.changed(
          today.declarer(),
          "its field " + name + " was " + typeName + ", and a " + today.typeName + " cannot hold the stored value exactly");
    }
    return Primitives.bitsOf(widened);
  }

  @Override
  public void setBits(Object owner, long stored) {
    today.setBits(owner, bitsFrom(stored));
  }
}
