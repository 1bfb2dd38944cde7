package cloudpicklejx.statics;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.ScalarCodec;
import cloudpicklejx.objects.Anatomy;
import cloudpicklejx.read.RecordReader;
import cloudpicklejx.write.RecordWriter;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** Static final fields whose values go by name, because code compares them with ==. */
public final class Constants {
  public static final String NAME = "#constant";
  public static final Codec CODEC = new ConstantCodec();

  private static final ClassValue<Constants> OWN =
      new ClassValue<>() {
        @Override
        protected Constants computeValue(Class<?> type) {
          Constants constants = new Constants();
          for (Class<?> owner = type; owner != Object.class && owner != null; owner = owner.getSuperclass()) {
            constants.collect(owner, type);
          }
          if (type.isAnonymousClass() && holdsOnlyValues(type)) {
            // Its constant can only stand in the class or interface around it.
            constants.collect(type.getEnclosingClass(), type);
          }
          return constants.fields.isEmpty() || isFrozen(type) ? constants : new Constants();
        }
      };

  private static final ClassValue<Constants> SENTINELS =
      new ClassValue<>() {
        @Override
        protected Constants computeValue(Class<?> type) {
          Constants constants = new Constants();
          for (Class<?> outer = type; outer != null; outer = outer.getEnclosingClass()) {
            for (Class<?> owner = outer; owner != null && !Classes.isJdk(owner); owner = owner.getSuperclass()) {
              constants.collect(owner, Object.class);
            }
          }
          return constants;
        }
      };

  private final List<Field> fields = new ArrayList<>();
  private final List<MethodHandle> getters = new ArrayList<>();

  /** The constants that a class keeps of itself, if its instances cannot change. */
  public static Constants of(Class<?> type) {
    return OWN.get(type);
  }

  /** Markers such as {@code static final Object NONE = new Object()} that a class can see. */
  public static Constants sentinelsOf(Class<?> type) {
    return SENTINELS.get(type);
  }

  public boolean isEmpty() {
    return fields.isEmpty();
  }

  public boolean holds(Object object) {
    return fieldHolding(object) != null;
  }

  public List<Object> values() {
    List<Object> values = new ArrayList<>();
    for (MethodHandle getter : getters) {
      values.add(read(getter));
    }
    return values;
  }

  public Field fieldHolding(Object object) {
    for (int i = 0; i < fields.size(); i++) {
      if (read(getters.get(i)) == object) {
        return fields.get(i);
      }
    }
    return null;
  }

  private void collect(Class<?> owner, Class<?> held) {
    for (Field field : owner.getDeclaredFields()) {
      int modifiers = field.getModifiers();
      if (Modifier.isStatic(modifiers)
          && Modifier.isFinal(modifiers)
          && field.getType().isAssignableFrom(held)) {
        fields.add(field);
        getters.add(Access.staticGetter(field));
      }
    }
  }

  private static boolean isFrozen(Class<?> type) {
    if (!Anatomy.isSerializable(type)) {
      // The JDK's older constants, such as ByteOrder's, do not declare their name final.
      return InstanceField.allFinal(type) || Classes.isJdk(type) && holdsOnlyValues(type);
    }
    // A Serializable class promises that its state travels, so nothing it holds may change either.
    return InstanceField.allFinal(type)
        && holdsOnlyValues(type)
        && Access.hook(type, "writeReplace") == null
        && Access.hook(type, "readResolve") == null;
  }

  private static boolean holdsOnlyValues(Class<?> type) {
    for (InstanceField slot : InstanceField.allOf(type)) {
      if (slot.width == 0 && !slot.type().isEnum() && !ScalarCodec.covers(slot.type())) {
        return false;
      }
    }
    return true;
  }

  private static Object read(MethodHandle getter) {
    try {
      return (Object) getter.invokeExact();
    } catch (Throwable e) {
      throw Access.unchecked(e);
    }
  }

  private static final class ConstantCodec extends Codec {
    ConstantCodec() {
      super(NAME);
    }

    @Override
    public boolean isValue() {
      return true;
    }

    @Override
    public void write(Object object, RecordWriter out) {
      Field field =
          object.getClass() == Object.class
              ? out.writer.sentinelField(object)
              : of(object.getClass()).fieldHolding(object);
      out.writeClass(field.getDeclaringClass());
      out.data.writeString(field.getName());
    }

    @Override
    public Object create(RecordReader in) {
      Class<?> owner = in.readClass();
      String constant = in.readString();
      try {
        return read(Access.staticGetter(owner.getDeclaredField(constant)));
      } catch (NoSuchFieldException e) {
        throw LoadFailure.changed(owner, "its constant " + constant + " is gone");
      }
    }
  }
}
