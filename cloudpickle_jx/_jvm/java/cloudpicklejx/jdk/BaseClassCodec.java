package cloudpicklejx.jdk;

import cloudpicklejx.Jdk;
import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Fields;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.Output;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;

/**
 * For a JDK class whose state needs code of its own, and which programs extend. A record has that
 * state first, and then every field that the subclasses declare.
 */
abstract class BaseClassCodec extends Codec {
  private final List<Fields> fields = new ArrayList<>();

  BaseClassCodec(Class<?> type, Class<?> base) {
    super(type);
    for (Class<?> owner = type; owner != base; owner = owner.getSuperclass()) {
      List<InstanceField> declared = InstanceField.declaredBy(owner);
      if (!Jdk.owns(owner)) {
        Policy.checkNoNativeState(owner);
      } else if (!declared.isEmpty() && !owner.getName().equals("java.lang.ThreadLocal$SuppliedThreadLocal")) {
        throw Policy.unknownJdkClass(owner);
      }
      if (!declared.isEmpty()) {
        fields.add(new Fields(declared));
      }
    }
  }

  abstract void writeBase(Object object, RecordWriter out) throws Throwable;

  abstract void fillBase(Object shell, RecordReader in) throws Throwable;

  /** Makes objects for which only this constructor of a superclass has run. */
  final Constructor<?> borrow(Class<?> superclass, Class<?>... parameters) {
    try {
      return Access.borrow(type, superclass.getDeclaredConstructor(parameters));
    } catch (NoSuchMethodException e) {
      throw Access.unchecked(e);
    }
  }

  @Override
  public final void write(Object object, RecordWriter out) throws Throwable {
    writeBase(object, out);
    for (Fields each : fields) {
      each.write(object, out);
    }
  }

  @Override
  public final void fill(Object shell, RecordReader in) {
    try {
      fillBase(shell, in);
    } catch (Throwable e) {
      throw Access.unchecked(e);
    }
    for (Fields each : fields) {
      each.fill(shell, in);
    }
  }

  @Override
  public final void describe(Output out) {
    out.writeCount(fields.size());
    for (Fields each : fields) {
      each.describe(out);
    }
  }

  @Override
  public Codec adapt(Input stored) {
    throw LoadFailure.changed(type, "it has other fields");
  }
}
