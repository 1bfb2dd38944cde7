package contract;

import java.io.Serializable;
import java.lang.reflect.*;
import java.util.*;
import java.util.jar.*;

/** Finds every way in which a library's public API makes a Serializable collection, and uses what it makes. */
@SuppressWarnings("unchecked")
public final class Catalogue {
  private static final Set<String> KINDS = Set.of("Multimap", "Table", "MultiValuedMap", "RangeSet", "Collection", "Map");

  private Catalogue() {}

  /** The constructors and static methods, one for each class of collection that they give. */
  public static List<Executable> makers(String jar, String prefix, ClassLoader loader) throws Exception {
    Map<String, Executable> byClass = new TreeMap<>();
    try (JarFile file = new JarFile(jar)) {
      for (JarEntry entry : Collections.list(file.entries())) {
        String name = entry.getName().replace('/', '.');
        if (name.startsWith(prefix) && name.endsWith(".class") && !name.contains("$") && !name.contains("-")) {
          Class<?> type = Class.forName(name.substring(0, name.length() - 6), false, loader);
          List<Executable> candidates = new ArrayList<>(List.of(type.getConstructors()));
          candidates.addAll(List.of(type.getMethods()));
          candidates.removeIf(each -> each instanceof Method && !Modifier.isStatic(each.getModifiers()));
          candidates.sort(Comparator.comparing(Executable::toString));
          for (Executable maker : Modifier.isPublic(type.getModifiers()) ? candidates : List.<Executable>of()) {
            Object made = tryToMake(maker);
            if (made instanceof Serializable && isCollection(made.getClass()) && made.getClass().getName().startsWith(prefix)) {
              byClass.putIfAbsent(made.getClass().getName(), maker);
            }
          }
        }
      }
    }
    return new ArrayList<>(byClass.values());
  }

  private static boolean isCollection(Class<?> type) {
    return type != null
        && (KINDS.contains(type.getSimpleName()) || isCollection(type.getSuperclass()) || Arrays.stream(type.getInterfaces()).anyMatch(Catalogue::isCollection));
  }

  public static Object tryToMake(Executable maker) {
    try {
      Object[] arguments = new Object[maker.getParameterCount()];
      for (int i = 0; i < arguments.length; i++) {
        arguments[i] = argument(maker.getParameterTypes()[i], i);
      }
      return maker instanceof Method method ? method.invoke(null, arguments) : ((Constructor<?>) maker).newInstance(arguments);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      return null;
    }
  }

  private static Object argument(Class<?> type, int position) throws ReflectiveOperationException {
    List<Object> samples =
        List.of(
            "k" + position, 3, 0.75f, 3L, true, new ArrayList<>(List.of("b", "a")), new TreeSet<>(Set.of("b", "a")),
            new TreeMap<>(Map.of("b", "1", "a", "2")), new LinkedList<>(List.of("a")), Collections.reverseOrder(), String.class);
    for (Object sample : samples) {
      if (java.lang.invoke.MethodType.methodType(type).wrap().returnType().isInstance(sample)) {
        return sample;
      }
    }
    // The library's own interfaces, by their usual implementations.
    String home = type.getPackageName() + ".";
    for (String name :
        List.of(
            "LinkedHashMultimap", "ArrayListMultimap", "TreeMultimap", "HashBiMap", "TreeBasedTable", "TreeMultiset",
            "bag.TreeBag", "multiset.HashMultiSet", "map.LinkedMap", "bidimap.DualTreeBidiMap", "trie.PatriciaTrie",
            "multimap.ArrayListValuedHashMap", "functors.NotNullPredicate", "functors.NOPTransformer")) {
      try {
        Class<?> usual = Class.forName(home + name, false, type.getClassLoader());
        if (type.isAssignableFrom(usual)) {
          return name.startsWith("functors") ? usual.getField("INSTANCE").get(null)
              : used(name.contains(".") ? usual.getConstructor().newInstance() : usual.getMethod("create").invoke(null));
        }
      } catch (ClassNotFoundException e) {
        // It belongs to the other library.
      }
    }
    throw new IllegalArgumentException(type.getName());
  }

  private static Object used(Object collection) {
    use(collection, 0);
    return collection;
  }

  /** Reads every view, changes the collection in every way, and reads the views again. */
  public static String use(Object collection, int round) {
    List<String> results = new ArrayList<>();
    List<String> views = List.of("size", "keySet", "values", "entrySet", "entries", "asMap", "keys", "elementSet", "uniqueSet", "inverse", "inverseBidiMap", "rowMap", "columnMap", "cellSet", "toString");
    views.forEach(view -> results.add(call(collection, view)));
    for (String key : List.of("k" + round, "a", "z" + round, "m")) {
      results.add(call(collection, "add", key) + call(collection, "put", key, key + round) + call(collection, "put", key, "column", "" + round));
    }
    results.add(call(collection, "get", "a") + call(collection, "remove", "m") + call(collection, "removeAll", "m") + call(collection, "contains", "a"));
    views.forEach(view -> results.add(call(collection, view)));
    return String.join("\n", results);
  }

  private static String call(Object target, String name, Object... arguments) {
    Class<?>[] types = new Class<?>[arguments.length];
    Arrays.fill(types, Object.class);
    try {
      Method method = target.getClass().getMethod(name, types);
      method.trySetAccessible();
      Object result = method.invoke(target, arguments);
      return name + " " + (result instanceof Collection<?> items ? new ArrayList<>(items) : result).toString().replaceAll("@\\p{XDigit}+", "");
    } catch (InvocationTargetException e) {
      return name + " " + e.getCause().getClass().getName();
    } catch (ReflectiveOperationException | RuntimeException e) {
      return "";
    }
  }
}
