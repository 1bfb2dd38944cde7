package contract;

import java.io.*;
import java.lang.reflect.*;
import java.util.*;

/** Runs generated classes through the JDK's own streams, and notes what their hooks see. */
public final class Trial {
  private static final List<String> LOG = new ArrayList<>();
  private static final Map<Object, Integer> STREAMS = new IdentityHashMap<>();

  private Trial() {}

  public static Object jdkCopy(Object object, ClassLoader loader) throws IOException, ClassNotFoundException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(object);
    }
    return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())) {
      @Override
      protected Class<?> resolveClass(ObjectStreamClass described) throws ClassNotFoundException {
        return Class.forName(described.getName(), false, loader);
      }
    }.readObject();
  }

  /** Notes a hook's call, its stream, and the state of its object two references deep. */
  public static void saw(String event, Object stream, Object object) {
    STREAMS.putIfAbsent(stream, STREAMS.size());
    LOG.add(event + " on stream " + (stream == null ? "none" : STREAMS.get(stream)) + ": " + glimpse(object, 2));
  }

  public static String takeLog() {
    String log = String.join("\n", LOG);
    LOG.clear();
    STREAMS.clear();
    return log;
  }

  private static String glimpse(Object object, int depth) {
    // The JDK leaves an ArrayList unusable while it reads the elements.
    if (object == null || object instanceof String || object instanceof Number || object instanceof ArrayList || depth == 0) {
      return object instanceof String || object instanceof Number || object == null ? "" + object : object.getClass().getSimpleName();
    }
    List<String> parts = new ArrayList<>();
    for (Object part : partsOf(object)) {
      parts.add(glimpse(part, depth - 1));
    }
    return object.getClass().getSimpleName() + parts;
  }

  /** Equal for two graphs exactly if they have the same values and the same sharing. */
  public static String describe(Object root) {
    Map<Object, Integer> numbers = new IdentityHashMap<>(Map.of(root, 0));
    List<Object> found = new ArrayList<>(List.of(root));
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < found.size(); i++) {
      text.append(i).append(' ').append(found.get(i).getClass().getSimpleName());
      for (Object part : partsOf(found.get(i))) {
        boolean isValue = part == null || part instanceof String || part instanceof Number;
        if (!isValue && numbers.putIfAbsent(part, found.size()) == null) {
          found.add(part);
        }
        text.append(' ').append(isValue ? part : "#" + numbers.get(part));
      }
      text.append('\n');
    }
    return text.toString();
  }

  private static List<Object> partsOf(Object object) {
    List<Object> parts = new ArrayList<>();
    if (object instanceof Object[] array) {
      parts.addAll(Arrays.asList(array));
    } else if (object instanceof long[] array) {
      parts.add(array[0]);
    } else if (object instanceof Collection<?> items) {
      parts.addAll(items);
    } else if (object instanceof Map<?, ?> map) {
      map.forEach((key, value) -> parts.addAll(Arrays.asList(key, value)));
    } else {
      for (Field field : fieldsOf(object)) {
        try {
          parts.add(field.get(object));
        } catch (IllegalAccessException e) {
          throw new IllegalStateException(e);
        }
      }
    }
    return parts;
  }

  private static List<Field> fieldsOf(Object object) {
    List<Field> fields = new ArrayList<>(Arrays.asList(object.getClass().getFields()));
    fields.removeIf(field -> Modifier.isStatic(field.getModifiers()));
    fields.sort(Comparator.comparing(Field::getName));
    return fields;
  }

  /** A random graph of these classes and of containers. With no cycles, a node refers only to later ones. */
  public static Object graph(long seed, Class<?>[] classes, boolean cycles) throws ReflectiveOperationException {
    Random random = new Random(seed);
    Object[] nodes = new Object[2 + random.nextInt(9)];
    for (int i = 0; i < nodes.length; i++) {
      nodes[i] =
          switch (random.nextInt(14)) {
            case 0 -> new Object[3];
            case 1 -> new ArrayList<>();
            case 2 -> new LinkedList<>();
            case 3 -> new LinkedHashMap<>();
            // It travels apart from the records.
            case 4 -> i == 0 ? new Object[2] : new long[10_000];
            default -> classes[random.nextInt(classes.length)].getConstructor().newInstance();
          };
    }
    for (int i = 0; i < nodes.length; i++) {
      int first = cycles ? 0 : i + 1;
      attach(nodes[i], random, () -> first == nodes.length || random.nextInt(4) == 0 ? "text" + random.nextInt(9) : nodes[first + random.nextInt(nodes.length - first)]);
    }
    return nodes[0];
  }

  @SuppressWarnings("unchecked")
  private static void attach(Object node, Random random, java.util.function.Supplier<Object> child) throws IllegalAccessException {
    if (node instanceof Object[] array) {
      Arrays.setAll(array, i -> child.get());
    } else if (node instanceof Collection<?> items) {
      ((Collection<Object>) items).addAll(List.of(child.get(), child.get()));
    } else if (node instanceof Map<?, ?> map) {
      ((Map<Object, Object>) map).put("first", child.get());
      ((Map<Object, Object>) map).put("second", child.get());
    } else {
      for (Field field : fieldsOf(node)) {
        if (field.getName().startsWith("number")) {
          field.setInt(node, 1 + random.nextInt(99));
        } else if (field.getName().startsWith("link")) {
          field.set(node, child.get());
        } else if (field.getName().equals("shelf")) {
          ((List<Object>) field.get(node)).add("item" + random.nextInt(9));
        }
      }
    }
  }
}
