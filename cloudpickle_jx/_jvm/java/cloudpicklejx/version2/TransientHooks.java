package cloudpicklejx.version2;

import cloudpicklejx.Jdk;
import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.objects.HookCode;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectInputValidation;
import java.io.ObjectStreamException;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;

/** Has a constant's own readObject work out its transient fields, such as an index, from those that a load has set. */
final class TransientHooks {
  private TransientHooks() {}

  /** The hook for one class's transient fields, or null. One that is paired with a writeObject needs its data. */
  private static MethodHandle declaredBy(Class<?> owner) {
    boolean applies =
        Serializable.class.isAssignableFrom(owner) && !Enum.class.isAssignableFrom(owner) && !Jdk.owns(owner)
            && InstanceField.declaredBy(owner).stream().anyMatch(InstanceField::isTransient)
            && Access.hook(owner, "writeObject") == null;
    return applies ? Access.hook(owner, "readObject") : null;
  }

  private static boolean rebuilds(InstanceField field, Class<?> type) {
    return field.isTransient() && declaredBy(field.declarer()) != null
        && HookCode.of(type).assigned.contains(field.field);
  }

  static void run(Object constant) {
    List<ObjectInputValidation> validations = new ArrayList<>();
    try {
      run(constant, constant.getClass(), validations);
      for (ObjectInputValidation each : validations) {
        each.validateObject();
      }
    } catch (Throwable e) {
      throw LoadFailure.during(constant.getClass().getName(), e);
    }
  }

  private static void run(Object constant, Class<?> owner, List<ObjectInputValidation> validations) throws Throwable {
    if (owner.getSuperclass() != null) {
      run(constant, owner.getSuperclass(), validations);
    }
    MethodHandle hook = declaredBy(owner);
    if (hook == null) {
      return;
    }
    // Under the JDK a hook finds these at their defaults, and it may add to them.
    Object before = Access.allocate(constant.getClass());
    InstanceField.declaredBy(owner).forEach(field -> field.copy(constant, before));
    Object blank = Access.allocate(constant.getClass());
    for (InstanceField field : InstanceField.declaredBy(owner)) {
      if (rebuilds(field, constant.getClass())) {
        field.copy(blank, constant);
      }
    }
    try {
      hook.invoke(constant, new FieldsAreSet(validations));
    } catch (ObjectStreamException e) {
      // It refuses to be read at all, or asks for readFields. The transient fields stay the loader's own.
      InstanceField.declaredBy(owner).forEach(field -> field.copy(before, constant));
    }
  }

  private static final class FieldsAreSet extends ObjectInputStream {
    private final List<ObjectInputValidation> validations;

    FieldsAreSet(List<ObjectInputValidation> validations) throws IOException {
      this.validations = validations;
    }

    @Override
    public void defaultReadObject() {}

    @Override
    public void registerValidation(ObjectInputValidation validation, int priority) {
      validations.add(validation);
    }
  }
}
