package cloudpicklejx.objects;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Fields;
import cloudpicklejx.codec.LateCodec;
import cloudpicklejx.codec.RecordReader;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;

/** Reads a Serializable record whose components have changed. Its canonical constructor supplies what is new. */
final class ChangedRecordCodec extends LateCodec {
  private final Fields stored;
  private final AddedFields added;
  private final List<String> names = new ArrayList<>();
  private final List<Class<?>> types = new ArrayList<>();

  private ChangedRecordCodec(Class<?> type, Fields stored, AddedFields added) {
    super(type);
    this.added = added;
    this.stored = stored;
    try {
      // By reflection, since the helper also runs on JDKs that have no records.
      for (Object component : (Object[]) Class.class.getMethod("getRecordComponents").invoke(type)) {
        names.add((String) component.getClass().getMethod("getName").invoke(component));
        types.add((Class<?>) component.getClass().getMethod("getType").invoke(component));
      }
    } catch (ReflectiveOperationException e) {
      throw Access.unchecked(e);
    }
  }

  static Codec reading(Class<?> type, SerialLayer.Form form, Fields stored, FieldMatching matching) {
    if (form != SerialLayer.Form.FIELDS) {
      throw LoadFailure.changed(type, "it had serialization hooks, and is now a record");
    }
    Fields declared = new Fields(InstanceField.declaredBy(type));
    boolean hasNew = false;
    for (InstanceField field : declared.all) {
      hasNew |= stored.indexOf(field.name) < 0;
    }
    // One component gone and another new may be a renaming, which would lose its value.
    return new ChangedRecordCodec(type, matching.match(type, declared, stored, !hasNew), matching.finish());
  }

  @Override
  public boolean has(Trait trait) {
    return trait == Trait.RUNS_APPLICATION_CODE;
  }

  @Override
  public Object finish(Object shell, RecordReader in) throws Throwable {
    // A scratch object turns the stored bits into values of the right types, and gives the defaults.
    Object scratch = Access.allocate(type);
    added.fill(scratch, in);
    for (InstanceField field : stored.all) {
      if (field.width == 0) {
        field.set(scratch, in.take());
      } else {
        field.setBits(scratch, in.readBits(field.width));
      }
    }
    List<Object> arguments = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      arguments.add(Access.lookup().findGetter(type, names.get(i), types.get(i)).invoke(scratch));
    }
    Object record =
        Access.lookup().findConstructor(type, MethodType.methodType(void.class, types)).invokeWithArguments(arguments);
    MethodHandle readResolve = Access.hook(type, "readResolve");
    return readResolve == null ? record : readResolve.invoke(record);
  }
}
