package everyday;

import java.awt.BasicStroke;
import java.awt.geom.*;
import java.awt.image.*;
import java.io.*;
import java.lang.invoke.*;
import java.lang.ref.*;
import java.lang.reflect.*;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.text.*;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.concurrent.*;
import java.util.regex.*;
import java.util.stream.*;

/** Cases as in {@link Lambdas}: the JDK classes that libraries hold. */
public final class Held {
  private Held() {}

  static final class Tagged extends WeakReference<Object> {
    final String tag;
    Tagged(Object referent, ReferenceQueue<Object> queue, String tag) { super(referent, queue); this.tag = tag; }
  }

  static class Tidy {
    @Override @SuppressWarnings({"deprecation", "removal"}) protected void finalize() throws Throwable {}
  }

  static final class Tidier extends Tidy {
    int uses;
    @Override @SuppressWarnings({"deprecation", "removal"}) protected void finalize() throws Throwable { super.finalize(); }
  }

  static final class Generic<T extends Number> {
    Map<? super T, List<T>[]> field;
  }

  private static Object onAnotherThread(Callable<Object> task) throws Exception {
    FutureTask<Object> future = new FutureTask<>(task);
    new Thread(future).start();
    return future.get();
  }

  public static Callable<Object> threadLocals() {
    int[] made = {0};
    ThreadLocal<StringBuilder> supplied = ThreadLocal.withInitial(StringBuilder::new);
    ThreadLocal<Integer> unused = new ThreadLocal<>() { @Override protected Integer initialValue() { return ++made[0]; } };
    ThreadLocal<String> cleared = ThreadLocal.withInitial(() -> "initial");
    ThreadLocal<Object> inherited = new InheritableThreadLocal<>();
    supplied.get().append("used");
    cleared.set(null);
    inherited.set(new Object[] {inherited});
    return () -> Arrays.asList(
        made[0], unused.get(), supplied.get().append("!"), cleared.get(), ((Object[]) inherited.get())[0] == inherited,
        onAnotherThread(() -> List.of(supplied.get(), cleared.get(), inherited.get() != null)));
  }

  public static Callable<Object> weakMapByThread() {
    Map<Thread, String> byThread = new WeakHashMap<>(Map.of(Thread.currentThread(), "mine"));
    return () -> byThread.get(Thread.currentThread());
  }

  public static Callable<Object> referencesAndTheirQueue() {
    ReferenceQueue<Object> queue = new ReferenceQueue<>();
    Object kept = new ArrayList<>();
    Tagged live = new Tagged(kept, queue, "live");
    Reference<Object> soft = new SoftReference<>(kept);
    new Tagged(kept, queue, "first").enqueue();
    new Tagged(kept, queue, "second").enqueue();
    return () -> {
      List<Object> answers = new ArrayList<>(List.of(live.get() == kept, soft.get() == kept, live.enqueue()));
      for (Reference<?> each; (each = queue.poll()) != null; ) answers.add(((Tagged) each).tag + each.enqueue());
      return answers;
    };
  }

  public static Callable<Object> finishedFutures() {
    FutureTask<Object> ran = new FutureTask<>(() -> "ran");
    FutureTask<Object> threw = new FutureTask<>(() -> { throw new IOException("no"); });
    FutureTask<Object> stopped = new FutureTask<>(() -> "never");
    CompletableFuture<Object> cancelled = new CompletableFuture<>();
    ran.run();
    threw.run();
    stopped.cancel(true);
    cancelled.cancel(false);
    List<Future<Object>> all = List.of(
        ran, threw, stopped, cancelled, CompletableFuture.completedFuture("ok"), CompletableFuture.completedFuture(null),
        CompletableFuture.failedFuture(new IOException("failed")));
    return () -> {
      List<Object> answers = new ArrayList<>();
      for (Future<Object> future : all) {
        try {
          answers.add(future.get());
        } catch (ExecutionException | CancellationException e) {
          answers.add(future.isCancelled() ? "cancelled" : e.getCause());
        }
      }
      return answers;
    };
  }

  public static Callable<Object> emptyFinalizers() {
    Tidier tidier = new Tidier();
    return () -> ++tidier.uses;
  }

  public static Callable<Object> matcher() {
    StringBuilder text = new StringBuilder("x AB1 cd2 ef3 gh4");
    Matcher matcher = Pattern.compile("(?<word>[a-z]+)(\\d)", Pattern.CASE_INSENSITIVE).matcher(text).region(1, 14);
    StringBuilder replaced = new StringBuilder();
    matcher.find();
    matcher.appendReplacement(replaced, "$2");
    return () -> {
      text.setCharAt(6, 'z');
      return List.of(matcher.group("word"), matcher.find(), matcher.appendReplacement(replaced, "$1").end(), replaced, matcher.regionEnd());
    };
  }

  private static Callable<Object> digests(String... algorithms) throws Exception {
    List<MessageDigest> all = new ArrayList<>();
    for (String algorithm : algorithms) {
      all.add(MessageDigest.getInstance(algorithm));
      all.get(all.size() - 1).update("abc".repeat(67).getBytes(StandardCharsets.UTF_8));
    }
    return () -> all.stream().map(each -> Arrays.toString(each.digest(new byte[] {1}))).collect(Collectors.toList());
  }

  public static Callable<Object> digestsHalfWay() throws Exception { return digests("MD2", "MD5", "SHA-1", "SHA-256", "SHA-512", "SHA-512/224"); }

  public static Callable<Object> sha3HalfWay() throws Exception { return digests("SHA3-256"); }

  public static Callable<Object> imagesOfEveryType() {
    List<BufferedImage> images = new ArrayList<>();
    for (int type = BufferedImage.TYPE_INT_RGB; type <= BufferedImage.TYPE_BYTE_INDEXED; type++) {
      BufferedImage image = new BufferedImage(11, 4, type);
      image.setRGB(9, 2, 0x80C0A040);
      images.addAll(List.of(image, image.getSubimage(8, 1, 3, 2)));
    }
    int[] pixels = ((DataBufferInt) images.get(0).getRaster().getDataBuffer()).getData();
    return () -> {
      pixels[0]++;
      List<Object> answers = new ArrayList<>();
      for (int i = 0; i < images.size(); i += 2) {
        BufferedImage image = images.get(i);
        images.get(i + 1).setRGB(0, 0, 0xFFFFEE11);
        answers.add(List.of(
            image.getType(), image.getTransparency(), images.get(i + 1).getWidth(), image.getColorModel().getColorSpace().isCS_sRGB(),
            image.getColorModel().equals(new BufferedImage(1, 1, image.getType()).getColorModel()),
            Arrays.toString(image.getRGB(0, 0, 11, 4, null, 0, 11))));
      }
      return answers;
    };
  }

  public static Callable<Object> shapes() {
    Area area = new Area(new Ellipse2D.Double(0, 0, 4, 4));
    area.subtract(new Area(new Rectangle2D.Double(0, 0, 2, 2)));
    Path2D path = new Path2D.Double(new Arc2D.Double(0, 0, 2, 2, 0, 90, Arc2D.PIE));
    Arc2D arc = new Arc2D.Float(Arc2D.CHORD);
    PathIterator segments = path.getPathIterator(AffineTransform.getScaleInstance(2, 2));
    BasicStroke stroke = new BasicStroke(3);
    segments.next();
    return () -> {
      double[] points = new double[6];
      return List.of(
          area.contains(1, 1), area.contains(3, 2), path.getCurrentPoint(), arc.getArcType(),
          segments.currentSegment(points), points[0], stroke.getLineWidth());
    };
  }

  public static Callable<Object> reflection() throws Exception {
    Method length = String.class.getMethod("length");
    Constructor<Tidier> constructor = Tidier.class.getDeclaredConstructor();
    Field field = Generic.class.getDeclaredField("field");
    Type type = field.getGenericType();
    Parameter parameter = String.class.getMethod("substring", int.class, int.class).getParameters()[1];
    MethodHandle handle = MethodHandles.lookup().findVirtual(String.class, "isEmpty", MethodType.methodType(boolean.class));
    MethodHandle widened =
        MethodHandles.lookup().findConstructor(StringBuilder.class, MethodType.methodType(void.class)).asType(MethodType.methodType(Object.class));
    return () -> List.of(
        widened.type(), MethodHandleProxies.asInterfaceInstance(Callable.class, widened).call(), length.invoke("abc"), constructor.newInstance().uses, type, type.equals(field.getGenericType()), parameter,
        MethodHandleProxies.asInterfaceInstance(Callable.class, handle.bindTo("")).call());
  }

  public static Callable<Object> classLoaders() {
    List<Object> held = List.of(
        Held.class.getClassLoader(), ClassLoader.getSystemClassLoader(), ClassLoader.getPlatformClassLoader(),
        String.class.getModule(), Held.class.getModule());
    return () -> held.equals(List.of(
        Held.class.getClassLoader(), ClassLoader.getSystemClassLoader(), ClassLoader.getPlatformClassLoader(),
        String.class.getModule(), Held.class.getModule()));
  }

  public static Callable<Object> jdkConstants() {
    List<Object> held = List.of(ByteOrder.BIG_ENDIAN, DateTimeFormatter.ISO_DATE, Character.UnicodeBlock.GREEK, System.in, System.err);
    return () -> held.equals(List.of(ByteOrder.BIG_ENDIAN, DateTimeFormatter.ISO_DATE, Character.UnicodeBlock.GREEK, System.in, System.err));
  }

  public static final class Words extends ListResourceBundle {
    @Override protected Object[][] getContents() { return new Object[][] {{"yes", "aye"}}; }
  }

  public static Callable<Object> servicesOfTheJvm() {
    ResourceBundle words = ResourceBundle.getBundle(Words.class.getName());
    Object threads = java.lang.management.ManagementFactory.getThreadMXBean();
    Object files = java.nio.file.FileSystems.getDefault();
    return () -> List.of(
        words.getString("yes"), threads == java.lang.management.ManagementFactory.getThreadMXBean(),
        files == java.nio.file.FileSystems.getDefault());
  }

  public static Callable<Object> streamsInMemory() throws IOException {
    BufferedReader lines = new BufferedReader(new InputStreamReader(
        new ByteArrayInputStream("one\ntw\u00f6\nthree".getBytes(StandardCharsets.UTF_8)), StandardCharsets.UTF_8));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    PrintStream printer = new PrintStream(new BufferedOutputStream(bytes), false, "UTF-8");
    Scanner numbers = new Scanner("1 2 3 4");
    lines.readLine();
    printer.print("unflushed");
    numbers.nextInt();
    return () -> {
      printer.flush();
      return List.of(lines.readLine().hashCode(), bytes.size(), numbers.nextInt());
    };
  }

  public static Callable<Object> text() {
    Collator collator = Collator.getInstance(Locale.FRENCH);
    collator.setStrength(Collator.PRIMARY);
    BreakIterator words = BreakIterator.getWordInstance(Locale.ROOT);
    words.setText("one two three");
    words.next();
    Collector<CharSequence, ?, String> joining = Collectors.joining("+");
    Base64.Encoder encoder = Base64.getUrlEncoder().withoutPadding();
    return () -> List.of(
        collator.compare("e", "\u00c9"), words.next(), Stream.of("a", "b").collect(joining), encoder.encodeToString(new byte[] {-1}));
  }
}
