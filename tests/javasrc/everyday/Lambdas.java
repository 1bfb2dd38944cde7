package everyday;

import java.io.Serializable;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.function.*;
import java.util.stream.*;

/** Each public method is a case: it builds some objects, and returns the code that uses them. */
public final class Lambdas {
  private Lambdas() {}

  interface Marker {}

  interface Source<T> { T get(); }

  interface Text { String get(); }

  interface Bridged extends Source<String>, Text {}

  interface Greeter {
    String name();

    default Supplier<String> greeting() { return () -> "hello " + name(); }
  }

  static class Base {
    protected String title() { return "base"; }
  }

  static final class Counter extends Base {
    int ticks;
    final List<IntConsumer> listeners = new ArrayList<>();
    final TreeSet<Integer> nearest = new TreeSet<>(Comparator.comparing(this::distance));
    final Supplier<String> inherited = super::title;

    Counter(int step) {
      listeners.add(n -> ticks += n * step);
      listeners.add(this::bump);
      nearest.addAll(List.of(1, 9, 14));
    }

    @Override protected String title() { return "counter"; }

    private void bump(int n) { ticks += 100; }

    private int distance(int n) { return Math.abs(n - 10); }
  }

  public static Callable<Object> everyKindOfCapture() {
    boolean z = Boolean.parseBoolean("true");
    byte b = Byte.parseByte("-2");
    char c = "c".charAt(0);
    short s = Short.parseShort("-300");
    int i = Integer.parseInt("5"), j = i + 1, k = i + 2;
    long l = Long.parseLong("-9000000000");
    float f = Float.parseFloat("1.5");
    double d = Double.parseDouble("-0.0");
    int[] calls = {0};
    String nothing = null;
    return () -> Arrays.asList(z, b, c, s, i, j, k, l, f, d, ++calls[0], nothing);
  }

  public static Callable<Object> cycleThroughTheOwner() {
    Counter counter = new Counter(2);
    return () -> {
      counter.listeners.forEach(each -> each.accept(1));
      counter.nearest.add(counter.ticks);
      return List.of(counter.ticks, counter.nearest, counter.inherited.get());
    };
  }

  public static Callable<Object> cycleEnteredAtTheComparator() {
    Comparator<? super Integer> order = new Counter(1).nearest.comparator();
    return () -> order.compare(1, 14);
  }

  public static Callable<Object> recursion() {
    IntUnaryOperator[] factorial = {null};
    factorial[0] = n -> n < 2 ? 1 : n * factorial[0].applyAsInt(n - 1);
    return () -> factorial[0].applyAsInt(6);
  }

  public static Callable<Object> methodReferences() {
    Supplier<List<String>> constructor = ArrayList::new;
    IntFunction<int[]> array = int[]::new;
    Function<List<?>, Integer> ofInterface = List::size;
    Supplier<Integer> bound = new StringBuilder("abc")::length;
    BiFunction<String, String, List<String>> varargs = Arrays::asList;
    return () ->
        List.of(constructor.get(), array.apply(2).length, ofInterface.apply(List.of(1)), bound.get(), varargs.apply("a", "b"));
  }

  public static Callable<Object> referencesThatLookLikeBoxing() {
    List<Function<Integer, Integer>> all = List.of(Integer::intValue, Math::abs, Integer::signum, Math::negateExact);
    List<Function<Integer, String>> named = List.of(Integer::toHexString, String::valueOf);
    List<DoubleUnaryOperator> owners = List.of(Math::abs, Lambdas::abs);
    return () -> List.of(
        all.stream().map(each -> each.apply(-5)).collect(Collectors.toList()),
        named.get(0).apply(255), named.get(1).apply(255), owners.get(0).applyAsDouble(-1), owners.get(1).applyAsDouble(-1));
  }

  private static double abs(double value) { return 42; }

  public static Callable<Object> markersBridgesAndDefaults() {
    Supplier<String> marked = (Supplier<String> & Marker) () -> "marked";
    Bridged bridged = () -> "bridged";
    Supplier<String> serializable = (Supplier<String> & Serializable) () -> "kept";
    Supplier<String> greeting = ((Greeter) () -> "you").greeting();
    Source<String> source = bridged;
    Text text = bridged;
    return () ->
        List.of(marked instanceof Marker, source.get(), text.get(), serializable instanceof Serializable, greeting.get());
  }

  public static Callable<Object> theJdksOwn() {
    Comparator<String> order = Comparator.comparingInt(String::length).thenComparing(text -> text.charAt(0)).reversed();
    Function<Integer, Integer> steps = Function.<Integer>identity().andThen(n -> n + 1).compose(n -> n * 2);
    Predicate<String> test = Predicate.<String>isEqual("a").or(String::isEmpty).negate();
    BinaryOperator<String> longest = BinaryOperator.maxBy(order);
    Comparator<Map.Entry<String, Integer>> byValue = Map.Entry.comparingByValue();
    return () -> List.of(
        order.compare("bb", "ab"), steps.apply(3), test.test(""), longest.apply("a", "bb"),
        byValue.compare(Map.entry("a", 2), Map.entry("b", 1)));
  }

  public static Callable<Object> everyKindOfInstruction() {
    IntFunction<Object> busy = n -> {
      long[][] grid = new long[2][2];
      n += 1000;
      switch (n % 4) { case 0: grid[0][0] = 1L << 40; break; case 1: case 2: n++; break; default: n--; }
      switch ("k" + n) { case "k1002": n *= 2; break; case "z": return null; default: }
      try {
        return new Object() { @Override public String toString() { return "inner" + 1 / grid[0][0] + 0.25; } }.toString();
      } catch (ArithmeticException e) {
        return n;
      }
    };
    return () -> List.of(busy.apply(0), busy.apply(1));
  }
}
