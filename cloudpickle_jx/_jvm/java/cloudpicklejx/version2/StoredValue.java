package cloudpicklejx.version2;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.Primitives;
import cloudpicklejx.io.Input;
import cloudpicklejx.statics.StaticField;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;

/** A number, an enum, a counter or a random generator: a tag and then its data. Fields go by name. */
final class StoredValue {
  /** The tags 1 to 8 are the primitive types, in the order of {@link Primitives#TYPES}. */
  private static final int NULL = 0;
  private static final int ENUM = 9;
  private static final int NUMBER = 10;
  private static final int FIELDS = 11;
  private static final int WORDS = 12;

  /** The classes of numbers that {@link #parse} knows. */
  private static final Set<Class<?>> NUMBERS = Set.of(Byte.class, Short.class, Integer.class, Long.class, Float.class,
      Double.class, BigInteger.class, BigDecimal.class);

  private final int tag;
  private long bits;
  private String text;
  private long[] words;
  private final Map<String, StoredValue> fields = new LinkedHashMap<>();

  StoredValue(Input in) {
    tag = in.readCount();
    if (tag == WORDS) {
      LongBuffer data = in.view(8L * in.readCount()).asLongBuffer();
      words = new long[data.remaining()];
      data.get(words);
    } else if (tag >= ENUM) {
      text = in.readString();
    } else if (tag != NULL) {
      bits = in.readBits(InstanceField.widthOf(Primitives.TYPES.get(tag - 1).getName()));
    }
    for (int left = tag == FIELDS ? in.readCount() : 0; left > 0; left--) {
      fields.putIfAbsent(in.readString(), new StoredValue(in));
    }
  }

  /** A field that has become another kind of thing keeps what the loader's class gave it. */
  void restore(StaticField field, Classes classes) throws ReflectiveOperationException {
    if (field.width == 0) {
      Object restored = restored(field.get(), field.type, classes);
      if (!field.isFinal) {
        field.set(restored);
      }
    } else if (tag == tagOf(field.type) && !field.isFinal) {
      field.set(bits);
    }
  }

  /** The object that a field is to hold: {@code current} itself wherever it can take the state. */
  private Object restored(Object current, Class<?> declared, Classes classes) throws ReflectiveOperationException {
    switch (tag) {
      case NULL: return null;
      case ENUM: return restoredEnum(current, declared);
      case NUMBER: return restoredNumber(current, declared);
      case WORDS: return declared == int[].class
          ? Arrays.stream(words).mapToInt(word -> (int) word).toArray() : words;
      case FIELDS: return restoredFields(current, declared, classes);
      default: return current;
    }
  }

  private Object restoredEnum(Object current, Class<?> declared) {
    if (!declared.isEnum()) {
      return current;
    }
    return Arrays.stream(declared.getEnumConstants())
        .filter(constant -> ((Enum<?>) constant).name().equals(text))
        .findAny()
        .orElseThrow(() -> LoadFailure.changed(declared, "its enum constant " + text + " is gone"));
  }

  private Object restoredNumber(Object current, Class<?> declared) throws ReflectiveOperationException {
    if (current instanceof LongAdder) {
      ((LongAdder) current).reset();
      ((LongAdder) current).add(Long.parseLong(text));
    } else if (current instanceof DoubleAdder) {
      ((DoubleAdder) current).reset();
      ((DoubleAdder) current).add(Double.parseDouble(text));
    }
    return NUMBERS.contains(declared) ? parse(text, declared) : current;
  }

  private Object restoredFields(Object current, Class<?> declared,
      Classes classes) throws ReflectiveOperationException {
    Object target = current;
    if (current == null || !current.getClass().getName().equals(text)) {
      Class<?> type = classes.find(text);
      if (!declared.isAssignableFrom(type)) {
        return current;
      }
      target = type == SplittableRandom.class ? new SplittableRandom() : Access.allocate(type);
    }
    for (InstanceField field : InstanceField.allOf(target.getClass())) {
      StoredValue stored = fields.remove(field.name);
      if (stored != null && field.width == 0) {
        field.set(target, stored.restored(field.get(target), field.type(), classes));
      } else if (stored != null && stored.tag == tagOf(field.type())) {
        field.setBits(target, stored.bits);
      }
    }
    return target;
  }

  /** 0 for a reference. */
  static int tagOf(Class<?> type) {
    return Primitives.TYPES.indexOf(type) + 1;
  }

  /** Whether it is the type of a boxed number or an enum, which have no state to change. */
  static boolean isReplaced(Class<?> type) {
    return type.isEnum() || NUMBERS.contains(type);
  }

  private static Object parse(String text, Class<?> type) throws ReflectiveOperationException {
    return type == BigInteger.class ? new BigInteger(text)
        : type == BigDecimal.class ? new BigDecimal(text) : type.getMethod("valueOf", String.class).invoke(null, text);
  }
}
