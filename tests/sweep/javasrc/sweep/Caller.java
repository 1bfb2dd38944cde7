package sweep;

import java.io.Serializable;
import java.lang.reflect.*;
import java.util.*;
import java.util.stream.IntStream;

/** Calls a library with arguments that follow from a seed. */
final class Caller {
  private static final int DEEPEST_ARGUMENT = 4;
  private static final List<String> TEXTS = List.of("a", "B", "name", "two words", "42", "UTC", "<b>bold</b>");

  enum Season { SPRING, SUMMER, AUTUMN, WINTER }

  /** Hashes by identity, as most objects of a simulator do. */
  static final class Piece implements Comparable<Piece>, Serializable {
    private static final long serialVersionUID = 1L;
    private final int rank;

    Piece(int rank) { this.rank = rank; }

    @Override public int compareTo(Piece other) { return Integer.compare(rank, other.rank); }

    @Override public String toString() { return "piece " + rank; }
  }

  private final Api api;
  private final Random random;
  /** What is passed where any object will do. They are of one class, so that they can be sorted. */
  final List<Object> elements;
  private final List<Object> made = new ArrayList<>();

  /** @param elements null for new ones */
  Caller(Api api, long seed, List<Object> elements) {
    this.api = api;
    random = new Random(new SplittableRandom(seed).nextLong());
    this.elements = elements != null ? elements : newElements(random.nextInt(4));
  }

  private static List<Object> newElements(int kind) {
    return new ArrayList<>(
        IntStream.range(0, 6)
            .mapToObj(i -> List.<Object>of("key" + i, i, new Piece(i), Season.values()[i % 4]).get(kind))
            .toList());
  }

  Object makeAny() throws ReflectiveOperationException {
    return make(oneOf(api.classes), 0);
  }

  /** Makes random calls on the object, and returns a line with the outcome of each. */
  String exercise(Object object, int calls) throws InstantiationException {
    StringJoiner lines = new StringJoiner("\n");
    while (calls-- > 0) {
      Method method = oneOf(api.methodsOf(object.getClass()));
      String outcome;
      try {
        outcome = describe(method.invoke(object, argumentsOf(method, 1)), 3);
      } catch (ReflectiveOperationException | RuntimeException | LinkageError | StackOverflowError e) {
        Throwable thrown = Objects.requireNonNullElse(e.getCause(), e);
        // A class that fails to initialize throws another error from the second time on.
        outcome = "throws " + (thrown instanceof LinkageError ? LinkageError.class : thrown.getClass()).getName();
      }
      lines.add(method.getName() + ": " + outcome.replace('\n', ' '));
    }
    return lines.toString();
  }

  private static String describe(Object value, int depth) {
    if (value == null || depth == 0) {
      return "null";
    }
    List<String> parts = new ArrayList<>();
    if (value.getClass().isArray()) {
      IntStream.range(0, Array.getLength(value)).limit(20).forEach(i -> parts.add(describe(Array.get(value, i), depth - 1)));
    } else if (value instanceof Map || value instanceof Collection) {
      Iterator<?> items = (value instanceof Map<?, ?> map ? map.entrySet() : (Collection<?>) value).iterator();
      while (parts.size() < 200 && items.hasNext()) {
        parts.add(describe(items.next(), depth - 1));
      }
      // The order of an identity-hashed table differs even between two originals.
      parts.sort(value instanceof List ? (left, right) -> 0 : null);
    } else {
      return value.toString().replaceAll("@\\p{XDigit}+|\\$\\$Lambda.*", "");
    }
    return parts.toString();
  }

  private Object[] argumentsOf(Executable code, int depth) throws ReflectiveOperationException {
    List<Object> arguments = new ArrayList<>();
    for (Class<?> type : code.getParameterTypes()) {
      arguments.add(make(type, depth + 1));
    }
    return arguments.toArray();
  }

  private Object make(Class<?> type, int depth) throws ReflectiveOperationException {
    if (type.isEnum()) {
      return oneOf(Arrays.asList(type.getEnumConstants()));
    }
    if (type.isArray()) {
      Object array = Array.newInstance(type.getComponentType(), 3);
      for (int i = 0; i < 3; i++) {
        Array.set(array, i, make(type.getComponentType(), depth));
      }
      return array;
    }
    Object everyday = makeEveryday(type);
    return everyday != null ? everyday : makeByLibrary(type, depth);
  }

  /** Null for a type that is not one of the JDK's common ones. */
  private Object makeEveryday(Class<?> type) throws InstantiationException {
    int small = random.nextInt(6);
    List<Object> some = new ArrayList<>(elements.subList(0, 1 + small % 4));
    return switch (type.getName().replaceFirst("^java\\.(lang|util)\\.", "")) {
      case "boolean" -> small < 3;
      case "byte" -> (byte) small;
      case "short" -> (short) small;
      case "char" -> (char) ('a' + small);
      case "int", "Integer" -> small;
      case "long", "Long" -> (long) small;
      case "float" -> 0.5f + small / 4f;
      case "double", "Double", "Number" -> 0.25 + small / 2.0;
      case "String", "CharSequence" -> oneOf(TEXTS);
      case "Object", "Comparable" -> elements.get(small);
      case "Comparator" -> Comparator.reverseOrder();
      case "Date" -> new Date(small * 10_000_000_000L);
      case "Locale" -> Locale.UK;
      case "Random" -> new Random(small);
      case "List", "Collection", "Iterable" -> some;
      case "Iterator" -> some.iterator();
      case "Set" -> new LinkedHashSet<>(some);
      case "Map" -> {
        Map<Object, Object> map = new LinkedHashMap<>();
        some.forEach(key -> map.put(key, elements.get(random.nextInt(6))));
        yield map;
      }
      default -> null;
    };
  }

  private Object makeByLibrary(Class<?> type, int depth) throws ReflectiveOperationException {
    for (Object earlier : made) {
      if (type.isInstance(earlier) && random.nextBoolean()) {
        return earlier;
      }
    }
    for (int tries = 0; tries < 3 && depth < DEEPEST_ARGUMENT; tries++) {
      Member maker = oneOf(api.makersOf(type));
      try {
        Object object = call(maker, depth);
        if (object != null) {
          made.add(object);
          return object;
        }
      } catch (ReflectiveOperationException | LinkageError e) {
        // It did not like its arguments, and another maker may.
      }
    }
    throw new InstantiationException(type.getName());
  }

  private Object call(Member maker, int depth) throws ReflectiveOperationException {
    if (maker instanceof Field field) {
      return field.get(null);
    }
    Object[] arguments = argumentsOf((Executable) maker, depth);
    return maker instanceof Method method ? method.invoke(null, arguments) : ((Constructor<?>) maker).newInstance(arguments);
  }

  private <T> T oneOf(List<T> choices) throws InstantiationException {
    if (choices.isEmpty()) {
      throw new InstantiationException();
    }
    return choices.get(random.nextInt(choices.size()));
  }
}
