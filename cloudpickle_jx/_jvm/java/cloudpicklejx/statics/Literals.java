package cloudpicklejx.statics;

import cloudpicklejx.Jdk;
import cloudpicklejx.classfile.ClassFile;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;

/** The string literals in the code of the classes that dumps have met. Such code may compare them with ==. */
public final class Literals {
  private static final Map<String, String> INTERNED = new ConcurrentHashMap<>();
  /** A bit by identity hash. Nearly every string that is looked up is absent, and its bit says so. */
  private static final AtomicLongArray BITS = new AtomicLongArray(1 << 10);
  private static final ClassValue<Boolean> NOTED =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          ClassFile file = Jdk.owns(type) ? null : ClassFile.of(type);
          for (int constant = 1; file != null && constant < file.constantCount(); constant++) {
            if (file.tag(constant) == ClassFile.STRING) {
              add(file.text(constant).intern());
            }
          }
          if (file != null && type.getSuperclass() != null) {
            noteThoseOf(type.getSuperclass());
          }
          return true;
        }
      };

  private Literals() {}

  public static void noteThoseOf(Class<?> type) {
    NOTED.get(type);
  }

  private static synchronized void add(String literal) {
    INTERNED.put(literal, literal);
    int hash = System.identityHashCode(literal);
    BITS.set(wordOf(hash), BITS.get(wordOf(hash)) | 1L << hash);
  }

  /** Whether this very object is one of them. */
  public static boolean include(String text) {
    int hash = System.identityHashCode(text);
    return (BITS.get(wordOf(hash)) & 1L << hash) != 0 && INTERNED.get(text) == text;
  }

  private static int wordOf(int hash) {
    return hash >>> 6 & BITS.length() - 1;
  }
}
