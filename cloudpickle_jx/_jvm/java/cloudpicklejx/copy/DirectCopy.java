package cloudpicklejx.copy;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Classes;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Codecs;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.containers.HashedTwins;
import cloudpicklejx.io.IdentityIndex;
import cloudpicklejx.io.ObjectList;
import cloudpicklejx.objects.ObjectCodec;
import cloudpicklejx.write.GraphWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * deepcopy with no records in between, for graphs in which no hook of the application's has to run.
 *
 * <p>Of the application's code it only hashes and compares keys, so it can give up half-way and leave no trace.
 * The rest of that deepcopy call then goes through a writer and a reader, which ask it for the twins it has made.
 */
public final class DirectCopy {
  /** Immutable, though their fields are no values to the codecs. So is all of java.time. */
  private static final Set<String> IMMUTABLE =
      Set.of(
          "java.io.File", "java.math.BigDecimal", "java.math.BigInteger", "java.math.MathContext", "java.net.URI",
          "java.util.Collections$EmptyList", "java.util.Collections$EmptyMap", "java.util.Collections$EmptySet",
          "java.util.Collections$ReverseComparator", "java.util.Locale", "java.util.UUID", "java.util.regex.Pattern");

  /** What {@link #copy} gave for the first root. */
  public final Object firstTwin;
  /** The hash tables that wait for their keys to be complete. */
  public final HashedTwins hashed = new HashedTwins();
  /** Writes nothing. It knows which codec an object has. */
  public final GraphWriter chooser;
  private final ObjectList originals = new ObjectList();
  private final ObjectList twins = new ObjectList();
  /** By position: the copier that is yet to copy the references. */
  private final ObjectList copiers = new ObjectList();
  private final IdentityIndex index = new IdentityIndex(originals);
  /** The twins below this position are complete. */
  private int complete = 1;
  private boolean hasGivenUp;
  private Class<?> lastClass;
  private Copier lastCopier;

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
      ((Copier) copiers.get(i)).copyReferences(originals.get(i), twins.get(i), this);
    }
    hasGivenUp = hasGivenUp || !hashed.build();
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
    Copier copier = object.getClass() == lastClass ? lastCopier : copierFor(object);
    if (copier == null) {
      return object;
    }
    int position = index.get(object);
    if (position != 0) {
      return twins.get(position);
    }
    Object shell = copier.copyShell(object, this);
    if (shell == null) {
      giveUp();
      return object;
    }
    add(object, shell, copier);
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
    return object == null || object instanceof String || copierFor(object) == null;
  }

  /** For an object that stays in a shallow copy as it is. */
  void requireShared(Object object) {
    hasGivenUp |= !shares(object);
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

  private void add(Object original, Object twin, Copier copier) {
    originals.add(original);
    twins.add(twin);
    copiers.add(copier);
  }

  /** Null for an object that is shared. */
  private Copier copierFor(Object object) {
    Codec uniform = chooser.treatments.uniformCodec(object);
    Codec codec;
    try {
      codec = uniform != null ? uniform : chooser.treatments.codecFor(object);
    } catch (Refusal e) {
      // The writer will meet it again, and give its path.
      return ExternalCodec.INSTANCE;
    }
    Copier copier = codec;
    if (codec.isValue() || codec != ExternalCodec.INSTANCE && isImmutable(object.getClass())) {
      copier = null;
    } else if (codec == ExternalCodec.INSTANCE && chooser.externals.isLargeArray(object)) {
      copier = Codecs.of(object.getClass());
    } else if (codec instanceof ObjectCodec && object.getClass().getClassLoader() == null) {
      copier = Objects.requireNonNullElse(JdkCopiers.of(object.getClass()), codec);
    }
    if (uniform != null) {
      lastClass = object.getClass();
      lastCopier = copier;
    }
    return copier;
  }

  private static boolean isImmutable(Class<?> type) {
    return type.getClassLoader() == null
        && (IMMUTABLE.contains(type.getName())
            || type.getPackageName().equals("java.time") && !Throwable.class.isAssignableFrom(type));
  }
}
