package cloudpicklejx.statics;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.Output;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.LongBuffer;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;

/**
 * Writes numbers, enums, counters and random generators as bytes alone.
 *
 * <p>They are not objects of the graph, because a load puts their state into the objects that the
 * loader's static fields already hold. Each value is a tag and then its data. Fields go by name.
 */
final class FlatState {
  /** The tags 1 to 8 are the primitive types, in this order. */
  private static final List<Class<?>> PRIMITIVES =
      List.of(boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class);

  private static final int NULL = 0;
  private static final int ENUM = 9;
  private static final int NUMBER = 10;
  private static final int FIELDS = 11;
  private static final int WORDS = 12;

  /** The classes of numbers that {@link #parse} knows. */
  private static final Set<Class<?>> NUMBERS = Set.of(Byte.class, Short.class, Integer.class, Long.class, Float.class,
      Double.class, BigInteger.class, BigDecimal.class);

  private static final ClassValue<InstanceField[]> STATE_FIELDS =
      new ClassValue<>() {
        @Override
        protected InstanceField[] computeValue(Class<?> type) {
          // Some versions of SplittableRandom hold a helper that only points back at them.
          return InstanceField.allOf(type).stream()
              .filter(field -> type != SplittableRandom.class || field.width != 0)
              .toArray(InstanceField[]::new);
        }
      };

  private static final ClassValue<Boolean> IS_GENERATOR =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          // The first one's state is a secret, and the second one's belongs to a thread.
          if (SecureRandom.class.isAssignableFrom(type) || type == ThreadLocalRandom.class) {
            return false;
          }
          for (Class<?> each : type.getInterfaces()) {
            if (get(each)) {
              return true;
            }
          }
          return type == Random.class
              || type == SplittableRandom.class
              || type.getName().endsWith(".RandomGenerator")
              || type.getName().endsWith(".UniformRandomProvider")
              || type.getSuperclass() != null && get(type.getSuperclass());
        }
      };

  private FlatState() {}

  /** Whether a field of this type holds a number or an enum. */
  static boolean isSetting(Class<?> type) {
    return type.isPrimitive()
        ? type != boolean.class && type != char.class : type.isEnum() || NUMBERS.contains(type);
  }

  static boolean isCounter(Class<?> type) {
    return type == AtomicInteger.class || type == AtomicLong.class || type == LongAdder.class
        || type == DoubleAdder.class;
  }

  static boolean isGenerator(Class<?> type) {
    return IS_GENERATOR.get(type);
  }

  static boolean isTool(Class<?> type) {
    return isCounter(type) || isGenerator(type);
  }

  /** Whether {@link #write} can write an object whole. */
  static boolean covers(Object object, int depth) {
    if (object == null || object instanceof Enum || object instanceof int[] || object instanceof long[]) {
      return true;
    }
    Class<?> type = object.getClass();
    if (type == Random.class || isCounter(type) || NUMBERS.contains(type)) {
      return true;
    }
    return depth < 4
        && isGenerator(type)
        && Arrays.stream(STATE_FIELDS.get(type))
            .allMatch(field -> field.width != 0 || covers(field.get(object), depth + 1));
  }

  /** 0 for a reference. */
  static int tagOf(Class<?> type) {
    return type.isPrimitive() ? PRIMITIVES.indexOf(type) + 1 : 0;
  }

  static void writeBits(long bits, Class<?> type, int width, Output out) {
    out.writeCount(tagOf(type));
    out.writeBits(bits, width);
  }

  static void write(Object object, Output out) {
    if (object == null) {
      out.writeCount(NULL);
    } else if (object instanceof Enum) {
      out.writeCount(ENUM);
      out.writeString(((Enum<?>) object).name());
    } else if (object instanceof LongAdder || object instanceof DoubleAdder || NUMBERS.contains(object.getClass())) {
      out.writeCount(NUMBER);
      out.writeString(object.toString());
    } else if (object.getClass().isArray()) {
      out.writeCount(WORDS);
      long[] words = object instanceof int[] ? Arrays.stream((int[]) object).asLongStream().toArray() : (long[]) object;
      out.writeCount(words.length);
      out.extend(8 * words.length).asLongBuffer().put(words);
    } else {
      writeFields(object, STATE_FIELDS.get(object.getClass()), out);
    }
  }

  static void writeFields(Object object, InstanceField[] fields, Output out) {
    out.writeCount(FIELDS);
    out.writeString(object.getClass().getName());
    out.writeCount(fields.length);
    for (InstanceField field : fields) {
      out.writeString(field.name);
      if (field.width == 0) {
        write(field.get(object), out);
      } else {
        writeBits(field.bits(object), field.type(), field.width, out);
      }
    }
  }

  private static Object parse(String text, Class<?> type) throws ReflectiveOperationException {
    return type == BigInteger.class ? new BigInteger(text)
        : type == BigDecimal.class ? new BigDecimal(text) : type.getMethod("valueOf", String.class).invoke(null, text);
  }

  /** One value as it was read, to be put into a field. */
  static final class Stored {
    private final int tag;
    private long bits;
    private String text;
    private long[] words;
    private final Map<String, Stored> fields = new LinkedHashMap<>();

    Stored(Input in) {
      tag = in.readCount();
      if (tag == WORDS) {
        LongBuffer data = in.view(8L * in.readCount()).asLongBuffer();
        words = new long[data.remaining()];
        data.get(words);
      } else if (tag >= ENUM) {
        text = in.readString();
      } else if (tag != NULL) {
        bits = in.readBits(InstanceField.widthOf(PRIMITIVES.get(tag - 1).getName()));
      }
      for (int left = tag == FIELDS ? in.readCount() : 0; left > 0; left--) {
        fields.putIfAbsent(in.readString(), new Stored(in));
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
        field.setBits(bits);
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
        if (!declared.isAssignableFrom(type) || !isGenerator(type) && !isCounter(type)) {
          return current;
        }
        target = type == SplittableRandom.class ? new SplittableRandom() : Access.allocate(type);
      }
      for (InstanceField field : STATE_FIELDS.get(target.getClass())) {
        Stored stored = fields.remove(field.name);
        if (stored != null && field.width == 0) {
          field.set(target, stored.restored(field.get(target), field.type(), classes));
        } else if (stored != null && stored.tag == tagOf(field.type())) {
          field.setBits(target, stored.bits);
        }
      }
      return target;
    }
  }
}
