package cloudpicklejx.codec;

import cloudpicklejx.ClassChanges;
import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Migration;
import java.util.HashMap;
import java.util.Map;

/** Enum constants, by name. */
public final class EnumCodec extends Codec {
  private final Map<String, Object> constants = new HashMap<>();

  public EnumCodec(Class<?> type) {
    super(type);
    for (Object constant : type.getEnumConstants()) {
      constants.put(((Enum<?>) constant).name(), constant);
    }
  }

  @Override
  public boolean isValue() {
    return true;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    out.data.writeString(((Enum<?>) object).name());
  }

  @Override
  public Object create(RecordReader in) {
    String name = in.readString();
    Object constant = constants.get(constants.containsKey(name) ? name : Migration.presentMember(type, name));
    if (constant == null) {
      throw LoadFailure.of(new ClassChanges().constantGone(type, name));
    }
    return constant;
  }
}
