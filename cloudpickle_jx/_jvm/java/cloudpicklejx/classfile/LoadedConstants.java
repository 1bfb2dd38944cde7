package cloudpicklejx.classfile;

import cloudpicklejx.access.Access;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The constant pool of a class as the JVM holds it, which exists even where there is no file. */
public final class LoadedConstants {
  private final Object pool;
  private final int size;

  public LoadedConstants(Class<?> type) {
    try {
      pool = Access.declaredMethod(Class.class, "getConstantPool").invoke(type);
      size = (int) Access.declaredMethod(pool.getClass(), "getSize").invoke(pool);
    } catch (Throwable e) {
      throw Access.unchecked(e);
    }
  }

  /** Every name, descriptor and string, in the pool's order. */
  public List<String> texts() {
    List<String> texts = new ArrayList<>();
    MethodHandle getter = getter("getUTF8At");
    for (int i = 1; i < size; i++) {
      Object text = read(getter, i);
      if (text != null) {
        texts.add((String) text);
      }
    }
    return texts;
  }

  /** Whether the file has the same texts and numbers. It has not if it was compiled anew since. */
  public boolean agreesWith(ClassFile file) {
    Map<Integer, MethodHandle> getters =
        Map.of(
            ClassFile.UTF8, getter("getUTF8At"),
            ClassFile.INTEGER, getter("getIntAt"),
            ClassFile.FLOAT, getter("getFloatAt"),
            ClassFile.LONG, getter("getLongAt"),
            ClassFile.DOUBLE, getter("getDoubleAt"));
    for (int i = 1; i < file.constantCount(); i++) {
      MethodHandle getter = getters.get(file.tag(i));
      if (getter != null && !file.value(i).equals(read(getter, i))) {
        return false;
      }
    }
    return true;
  }

  private MethodHandle getter(String name) {
    return Access.declaredMethod(pool.getClass(), name, int.class);
  }

  /** Null where the constant is of another kind. */
  private Object read(MethodHandle getter, int index) {
    try {
      return getter.invoke(pool, index);
    } catch (IllegalArgumentException e) {
      return null;
    } catch (Throwable e) {
      throw Access.unchecked(e);
    }
  }
}
