package everyday;

import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

/** Cases as in {@link Lambdas}: iterators that are half-way. */
public final class Iterators {
  private Iterators() {}

  enum Letter { A, B, C, D, E, F }

  /** Hashes by identity, so a loaded table has these in another order. */
  static final class Token {
    final int number;
    Token(int number) { this.number = number; }
  }

  static final class Walker {
    Iterator<?> at;
  }

  private static <C extends Collection<Integer>> C filled(C collection) {
    collection.addAll(List.of(5, 300, 17, 33, 1, 49));
    return collection;
  }

  private static <M extends Map<Integer, String>> M filled(M map) {
    for (int key : List.of(5, 300, 17, 33, 1, 49)) map.put(key, "v" + key);
    return map;
  }

  private static List<Collection<?>> collections() {
    ArrayDeque<Integer> wrapped = new ArrayDeque<>(8);
    wrapped.addFirst(7);
    wrapped.addFirst(8);
    List<Integer> linked = filled(new LinkedList<Integer>());
    Map<Letter, Integer> letters = new EnumMap<>(Letter.class);
    for (Letter letter : Letter.values()) letters.put(letter, letter.ordinal());
    List<Collection<?>> all = new ArrayList<>(List.of(
        filled(new ArrayList<Integer>()), filled(new ArrayList<Integer>()).subList(1, 5), filled(new LinkedList<Integer>()),
        linked.subList(1, 5),
        filled(new Vector<Integer>()), filled(wrapped), filled(new PriorityQueue<Integer>()), Arrays.asList(1, 2, 3), List.of(1, 2, 3),
        filled(new CopyOnWriteArrayList<Integer>()), filled(new ConcurrentLinkedQueue<Integer>()),
        filled(new LinkedBlockingQueue<Integer>()), filled(new LinkedBlockingDeque<Integer>()),
        filled(new PriorityBlockingQueue<Integer>()), EnumSet.allOf(Letter.class), letters.keySet(), letters.values()));
    List<Supplier<Map<Integer, String>>> maps = List.of(
        HashMap::new, LinkedHashMap::new, () -> new LinkedHashMap<>(4, 0.75f, true), TreeMap::new, Hashtable::new,
        ConcurrentHashMap::new, ConcurrentSkipListMap::new);
    for (Supplier<Map<Integer, String>> map : maps) {
      all.addAll(List.of(filled(map.get()).keySet(), filled(map.get()).values(), filled(map.get()).entrySet()));
    }
    return all;
  }

  private static List<Object> drain(Iterator<?> iterator) {
    List<Object> rest = new ArrayList<>();
    try {
      while (iterator.hasNext()) rest.add(String.valueOf(iterator.next()));
    } catch (ConcurrentModificationException e) {
      rest.add("fails fast");
    }
    return rest;
  }

  private static String remove(Iterator<?> iterator) {
    try {
      iterator.remove();
      return "removed";
    } catch (RuntimeException e) {
      return e.getClass().getSimpleName();
    }
  }

  private static void removeFirst(Collection<?> collection) {
    Iterator<?> other = collection.iterator();
    other.next();
    remove(other);
  }

  /** Takes some steps through each collection before the copy, and does the rest after it. */
  private static Callable<Object> each(
      List<Collection<?>> all, int steps, BiConsumer<Collection<?>, Iterator<?>> before,
      BiFunction<Collection<?>, Iterator<?>, Object> after) {
    List<Supplier<Object>> uses = new ArrayList<>();
    for (Collection<?> collection : all) {
      Iterator<?> iterator = collection.iterator();
      for (int i = 0; i < steps && iterator.hasNext(); i++) iterator.next();
      before.accept(collection, iterator);
      uses.add(() -> List.of(after.apply(collection, iterator), drain(iterator), drain(collection.iterator())));
    }
    return () -> {
      List<Object> answers = new ArrayList<>();
      for (Supplier<Object> use : uses) answers.add(use.get());
      return answers;
    };
  }

  public static Callable<Object> notStarted() { return each(collections(), 0, (c, i) -> {}, (c, i) -> remove(i)); }

  public static Callable<Object> halfWay() { return each(collections(), 2, (c, i) -> {}, (c, i) -> remove(i)); }

  public static Callable<Object> atTheEnd() { return each(collections(), 99, (c, i) -> {}, (c, i) -> remove(i)); }

  public static Callable<Object> afterARemoval() { return each(collections(), 2, (c, i) -> remove(i), (c, i) -> remove(i)); }

  public static Callable<Object> changedAfterTheCopy() {
    return each(collections(), 2, (c, i) -> {}, (c, i) -> { if (!(c instanceof ArrayDeque)) removeFirst(c); return ""; });
  }

  public static Callable<Object> changedBeforeTheCopy() {
    return each(collections(), 2, (c, i) -> removeFirst(c), (c, i) -> "");
  }

  public static Callable<Object> ofSets() {
    List<Collection<?>> sets = List.of(
        filled(new HashSet<Integer>()), filled(new LinkedHashSet<Integer>()), filled(new TreeSet<Integer>()),
        filled(new ConcurrentSkipListSet<Integer>()), filled(ConcurrentHashMap.<Integer>newKeySet()),
        filled(Collections.<Integer>newSetFromMap(new HashMap<>())), Collections.unmodifiableSet(filled(new HashSet<Integer>())));
    return each(sets, 2, (c, i) -> {}, (c, i) -> remove(i));
  }

  public static Callable<Object> ofRanges() {
    List<Collection<?>> ranges = List.of(
        filled(new TreeMap<Integer, String>()).subMap(5, 300).entrySet(), filled(new TreeMap<Integer, String>()).tailMap(5).keySet(),
        filled(new TreeMap<Integer, String>()).descendingKeySet(), filled(new TreeSet<Integer>()).headSet(49),
        filled(new ConcurrentSkipListMap<Integer, String>()).headMap(49).keySet());
    return each(ranges, 2, (c, i) -> {}, (c, i) -> remove(i));
  }

  public static Callable<Object> backwards() {
    LinkedList<Integer> list = filled(new LinkedList<Integer>());
    ArrayDeque<Integer> deque = filled(new ArrayDeque<Integer>());
    ListIterator<Integer> both = list.listIterator(4);
    Iterator<Integer> down = deque.descendingIterator();
    Iterator<Integer> downTheList = filled(new LinkedList<Integer>()).descendingIterator();
    both.previous();
    down.next();
    downTheList.next();
    return () -> {
      both.set(0);
      both.add(-1);
      return List.of(both.previous(), both.previous(), list, remove(down), drain(down), deque, drain(downTheList));
    };
  }

  public static Callable<Object> keysThatHashByIdentity() {
    List<Token> tokens = new ArrayList<>();
    for (int i = 0; i < 40; i++) tokens.add(new Token(i));
    List<Map<Token, Integer>> maps = List.of(
        new HashMap<>(), new IdentityHashMap<>(), new WeakHashMap<>(), new Hashtable<>(), new ConcurrentHashMap<>());
    List<Iterator<Map.Entry<Token, Integer>>> iterators = new ArrayList<>();
    for (Map<Token, Integer> map : maps) {
      for (Token token : tokens) map.put(token, token.number);
      iterators.add(map.entrySet().iterator());
      for (int i = 0; i < 15; i++) iterators.get(iterators.size() - 1).next();
    }
    return () -> {
      List<Object> answers = new ArrayList<>();
      for (int i = 0; i < maps.size(); i++) {
        if (iterators.get(i).hasNext()) answers.add(remove(iterators.get(i)));
        iterators.get(i).forEachRemaining(entry -> entry.setValue(entry.getValue() + 100));
        for (Token token : tokens) answers.add(maps.get(i).get(token));
      }
      return answers;
    };
  }

  public static Callable<Object> shuffledByEachJvm() {
    List<Iterator<?>> all = List.of(Set.of("a", "b", "c", "d").iterator(), Set.of(1, 2).iterator(), Map.of("a", 1, "b", 2, "c", 3).entrySet().iterator());
    all.forEach(Iterator::next);
    return () -> List.of(drain(all.get(0)), drain(all.get(1)), drain(all.get(2)), remove(all.get(0)));
  }

  public static Callable<Object> ofTheValuesOfAnyMap() {
    return each(List.of(filled(new TreeMap<Integer, String>()).tailMap(5).values()), 2, (c, i) -> {}, (c, i) -> remove(i));
  }

  public static Callable<Object> enumerations() {
    Hashtable<Integer, String> table = filled(new Hashtable<Integer, String>());
    Enumeration<String> values = table.elements();
    Enumeration<Integer> elements = filled(new Vector<Integer>()).elements();
    values.nextElement();
    elements.nextElement();
    table.put(5, "changed");
    return () -> List.of(Collections.list(values), Collections.list(elements));
  }

  public static Callable<Object> tableThatGrewMeanwhile() {
    Map<Integer, String> map = filled(new ConcurrentHashMap<Integer, String>());
    Iterator<Integer> keys = map.keySet().iterator();
    keys.next();
    for (int i = 0; i < 200; i++) map.put(i, "");
    for (int i = 0; i < 5; i++) keys.next();
    return () -> drain(keys);
  }

  public static Callable<Object> heldByAnElement() {
    List<Walker> walkers = new ArrayList<>();
    for (Map<Object, Object> map : List.<Map<Object, Object>>of(new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>())) {
      Walker walker = new Walker();
      map.putAll(Map.of("a", walker, "b", 2, "c", 3));
      walker.at = map.keySet().iterator();
      walker.at.next();
      walkers.add(walker);
    }
    return () -> List.of(drain(walkers.get(0).at), drain(walkers.get(1).at), drain(walkers.get(2).at));
  }

  public static Callable<Object> entriesTakenOutOfMaps() {
    List<Map<Integer, String>> maps = List.of(
        filled(new HashMap<Integer, String>()), filled(new LinkedHashMap<Integer, String>(4, 0.75f, true)),
        filled(new TreeMap<Integer, String>()), filled(new Hashtable<Integer, String>()));
    List<Map.Entry<Integer, String>> entries = new ArrayList<>(filled(new HashMap<Integer, String>()).entrySet());
    maps.forEach(map -> entries.addAll(map.entrySet()));
    List<Object> readOnly = new ArrayList<>(Collections.unmodifiableMap(maps.get(0)).entrySet());
    // Some entries come before their maps, and some after.
    Object[] graph = {new ArrayList<>(entries.subList(0, 18)), maps, entries};
    return () -> {
      entries.forEach(entry -> entry.setValue(entry.getValue() + "!"));
      String written = maps.toString();
      for (Map<Integer, String> map : maps) {
        map.put(5, "put");
        map.remove(300);
        map.put(300, "another entry");
      }
      List<String> seen = new ArrayList<>();
      entries.forEach(entry -> seen.add(entry.getKey() + "=" + entry.getValue()));
      return List.of(graph[0], written, seen, readOnly);
    };
  }

  public static Callable<Object> entryThatLeadsToItsHolder() {
    Map<Object, Object> map = new HashMap<>();
    Object[] holder = {null, map};
    map.put(holder, holder);
    holder[0] = map.entrySet().iterator().next();
    return () -> {
      @SuppressWarnings("unchecked") Map.Entry<Object, Object> entry = (Map.Entry<Object, Object>) holder[0];
      return List.of(entry.setValue("set") == holder, ((Map<?, ?>) holder[1]).get(holder));
    };
  }
}
