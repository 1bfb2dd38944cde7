package cloudpicklejx.jdk;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.NamedFields;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import java.util.Collection;
import java.util.LinkedHashMap;

/** keySet(), values() and entrySet() of a LinkedHashMap, which can be reversed only from JDK 21 on. */
final class LinkedViewCodec extends Codec {
  static final String NAME = "#linked-view";
  static final Codec INSTANCE = new LinkedViewCodec();

  private LinkedViewCodec() {
    super(NAME);
  }

  static boolean covers(Class<?> type) {
    return Jdk.owns(type) && Collection.class.isAssignableFrom(type) && type.getEnclosingClass() == LinkedHashMap.class;
  }

  static boolean isReversed(Object view) {
    NamedFields fields = NamedFields.of(view.getClass());
    return fields.has("reversed") && fields.bits(view, "reversed") != 0;
  }

  @Override
  public void write(Object view, RecordWriter out) {
    out.writeClass(view.getClass());
    out.writeReference(NamedFields.of(view.getClass()).get(view, "this$0"));
  }

  @Override
  public Object create(RecordReader in) {
    return Access.allocate(in.readClass());
  }

  @Override
  public void fill(Object shell, RecordReader in) {
    in.link(shell, NamedFields.of(shell.getClass()).field("this$0"));
  }
}
