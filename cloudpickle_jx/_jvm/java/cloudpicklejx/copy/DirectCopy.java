package cloudpicklejx.copy;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Classes;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Codecs;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.io.IdentityIndex;
import cloudpicklejx.io.ObjectList;
import cloudpicklejx.write.GraphWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * deepcopy with no records in between, for graphs in which no code has to run.
 *
 * <p>It runs none of the application's code, so it can give up half-way and leave no trace. The rest of
 * that deepcopy call then goes through a writer and a reader, which ask it for the twins it has made.
 */
public final class DirectCopy {
  /** Immutable, though their fields are no values to the codecs. So is all of java.time. */
  private static final Set<String> IMMUTABLE =
      Set.of(
          "java.io.File", "java.math.BigDecimal", "java.math.BigInteger", "java.math.MathContext", "java.net.URI",
          "java.util.Locale", "java.util.UUID", "java.util.regex.Pattern");

  /** What {@link #copy} gave for the first root. */
  public final Object firstTwin;
  /** Writes nothing. It knows which codec an object has. */
  private final GraphWriter chooser;
  private final ObjectList originals = new ObjectList();
  private final ObjectList twins = new ObjectList();
  /** By position: the codec that is yet to copy the references. */
  private final ObjectList codecs = new ObjectList();
  private final IdentityIndex index = new IdentityIndex(originals);
  /** The twins below this position are complete. */
  private int complete = 1;
  private boolean hasGivenUp;
  private Class<?> lastClass;
  private Codec lastCodec;

  /**
   * Copies the first root at once, which saves Python a call.
   *
   * @param reduced the classes that have a Python reducer; null for none
   */
  public DirectCopy(Classes classes, Class<?>[] reduced, Object firstRoot) {
    chooser = new GraphWriter(classes, null, reduced);
    chooser.statics.stayInThisJvm();
    add(null, null, null);
    firstTwin = copy(firstRoot);
  }

  /** The root's twin, or null if this root and all later ones need records. */
  public Object copy(Object root) {
    Object twin = twinOf(root);
    for (int i = complete; i < originals.size() && !hasGivenUp; i++) {
      ((Codec) codecs.get(i)).copyReferences(originals.get(i), twins.get(i), this);
    }
    if (hasGivenUp) {
      return null;
    }
    complete = originals.size();
    return twin;
  }

  public void giveUp() {
    hasGivenUp = true;
  }

  /** The object's twin, which may still be a shell. */
  public Object twinOf(Object object) {
    if (object == null || object instanceof String) {
      return object;
    }
    Codec codec = object.getClass() == lastClass ? lastCodec : codecFor(object);
    if (codec == null) {
      return object;
    }
    int position = index.get(object);
    if (position != 0) {
      return twins.get(position);
    }
    Object shell = codec.copyShell(object, this);
    if (shell == null) {
      giveUp();
      return object;
    }
    add(object, shell, codec);
    index.add();
    return shell;
  }

  public void replaceElements(Object[] array, int count) {
    index.reserve(originals.size() + (long) Math.min(count, 1 << 20));
    for (int i = 0; i < count && !hasGivenUp; i++) {
      array[i] = twinOf(array[i]);
    }
  }

  public boolean shares(Object object) {
    return object == null || object instanceof String || codecFor(object) == null;
  }

  /** The object itself if copies share it, or its complete twin, or null. */
  public Object existingTwin(Object object) {
    int position = index.get(object);
    return position != 0 && position < complete ? twins.get(position) : shares(object) ? object : null;
  }

  /** The originals that have a complete twin. */
  public List<Object> copied() {
    List<Object> copied = new ArrayList<>(complete);
    for (int i = 1; i < complete; i++) {
      copied.add(originals.get(i));
    }
    return copied;
  }

  private void add(Object original, Object twin, Codec codec) {
    originals.add(original);
    twins.add(twin);
    codecs.add(codec);
  }

  /** Null for an object that is shared. */
  private Codec codecFor(Object object) {
    Codec uniform = chooser.treatments.uniformCodec(object);
    Codec codec;
    try {
      codec = uniform != null ? uniform : chooser.treatments.codecFor(object);
    } catch (Refusal e) {
      // The writer will meet it again, and give its path.
      return ExternalCodec.INSTANCE;
    }
    if (codec.isValue() || codec != ExternalCodec.INSTANCE && isImmutable(object.getClass())) {
      codec = null;
    } else if (codec == ExternalCodec.INSTANCE && chooser.externals.isLargeArray(object)) {
      codec = Codecs.of(object.getClass());
    }
    if (uniform != null) {
      lastClass = object.getClass();
      lastCodec = codec;
    }
    return codec;
  }

  private static boolean isImmutable(Class<?> type) {
    return type.getClassLoader() == null
        && (IMMUTABLE.contains(type.getName())
            || type.getPackageName().equals("java.time") && !Throwable.class.isAssignableFrom(type));
  }
}
