package cloudpicklejx.jdk;

import cloudpicklejx.Jdk;
import cloudpicklejx.Refusal;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.JPype;
import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.classfile.Instruction;
import java.io.Closeable;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.AbstractMap;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Timer;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** What may be copied field by field, and why the rest may not. */
public final class Policy {
  // Many JDK classes hide a handle to something outside the heap, so one that is not Serializable is
  // refused unless it or its package is listed. Whatever a listed class holds is judged in its turn:
  // a BufferedReader over a string is copied, and one over a file is refused at the file.
  private static final Set<String> PLAIN_PACKAGES =
      Set.of(
          "java.awt.geom",
          "java.beans",
          "java.io",
          "java.nio.charset",
          "java.nio.file.attribute",
          "java.text",
          "java.time.format",
          "java.time.temporal",
          "java.util",
          "java.util.concurrent",
          "java.util.concurrent.atomic",
          "java.util.concurrent.locks",
          "java.util.regex",
          "javax.swing.event",
          "javax.swing.tree",
          "javax.swing.undo",
          "javax.xml.transform.dom",
          "javax.xml.transform.sax",
          "javax.xml.transform.stream",
          "jdk.internal.random",
          "jdk.internal.util.random",
          "jdk.random",
          "org.xml.sax",
          "org.xml.sax.helpers",
          "sun.awt.geom",
          "sun.nio.cs",
          "sun.reflect.generics.reflectiveObjects",
          "sun.text");
  private static final Set<String> PLAIN_CLASSES =
      Set.of(
          "java.awt.AlphaComposite",
          "java.awt.BasicStroke",
          "java.awt.GradientPaint",
          "java.awt.LinearGradientPaint",
          "java.awt.MultipleGradientPaint",
          "java.awt.RadialGradientPaint",
          "java.awt.RenderingHints",
          "java.awt.TexturePaint",
          "java.awt.image.BandedSampleModel",
          "java.awt.image.ComponentSampleModel",
          "java.awt.image.Kernel",
          "java.awt.image.MultiPixelPackedSampleModel",
          "java.awt.image.PixelInterleavedSampleModel",
          "java.awt.image.SampleModel",
          "java.awt.image.SinglePixelPackedSampleModel",
          "java.lang.Object",
          "java.lang.Runtime$Version",
          "java.security.DigestInputStream",
          "java.security.DigestOutputStream",
          "java.security.MessageDigest",
          "java.security.MessageDigestSpi",
          "java.util.stream.Collectors$CollectorImpl",
          "java.util.zip.Adler32",
          "java.util.zip.CRC32",
          "java.util.zip.CRC32C",
          "java.util.zip.CheckedInputStream",
          "java.util.zip.CheckedOutputStream",
          "javax.swing.ArrayTable",
          "jdk.internal.misc.InternalLock",
          "jdk.internal.util.NullableKeyValueHolder");

  /** How the names start of the classes in those packages that are not plain after all. */
  private static final List<String> EXCEPTIONS =
      List.of(
          // The hooks of their subclasses write their state.
          "java.awt.geom.Arc2D",
          "java.awt.geom.Path2D",
          // They lead out of the process, or to another thread.
          "java.io.Console",
          "java.io.File",
          "java.io.Object",
          "java.io.Piped",
          "java.io.RandomAccessFile",
          "java.util.ServiceLoader",
          "java.util.concurrent.SubmissionPublisher",
          // They hold the offset of a field in this JVM.
          "java.util.concurrent.atomic.AtomicIntegerFieldUpdater",
          "java.util.concurrent.atomic.AtomicLongFieldUpdater",
          "java.util.concurrent.atomic.AtomicReferenceFieldUpdater");

  /**
   * A load builds a collection's storage anew, so the classes nested in a collection may not point
   * into it. These do no more than count positions that a load keeps, or have a snapshot of their own.
   */
  private static final List<String> COUNTING_PARTS =
      List.of(
          "java.util.AbstractList$SubList$1",
          "java.util.ArrayList$",
          "java.util.EnumMap$",
          "java.util.ImmutableCollections$ListItr",
          "java.util.ImmutableCollections$SubList",
          "java.util.JumboEnumSet$",
          "java.util.RegularEnumSet$",
          "java.util.Vector$1",
          "java.util.concurrent.CopyOnWriteArrayList$COWIterator",
          "java.util.concurrent.DelayQueue$Itr",
          "java.util.concurrent.PriorityBlockingQueue$Itr");

  /** Serializable classes that are copied field by field. The hooks of the JDK's drop some of their state. */
  private static final Set<String> CONTRACTS_IGNORED = ConcurrentHashMap.newKeySet();

  /** Whole packages of such classes, each with a dot at its end. */
  private static final Set<String> PACKAGES_IGNORED = ConcurrentHashMap.newKeySet();

  static {
    CONTRACTS_IGNORED.addAll(
        List.of(
            "java.util.EventObject",
            "java.util.logging.LogRecord",
            "javax.swing.AbstractAction",
            "javax.swing.tree.DefaultMutableTreeNode",
            "javax.swing.tree.DefaultTreeModel",
            "javax.swing.tree.DefaultTreeSelectionModel"));
  }

  private Policy() {}

  /** Whether all the fields that this class declares are copied, and its hooks are not run. */
  public static boolean ignoresContract(Class<?> owner) {
    return CONTRACTS_IGNORED.contains(owner.getName())
        || !PACKAGES_IGNORED.isEmpty() && !Jdk.owns(owner)
        && PACKAGES_IGNORED.stream().anyMatch(owner.getName()::startsWith);
  }

  /** The name is a class's or a package's. Codecs that were made before are out of date. */
  public static void ignoreContracts(String name) {
    CONTRACTS_IGNORED.add(name);
    PACKAGES_IGNORED.add(name + ".");
  }

  /** For classes that may not be on the class path, named with spaces between them, before any codec is made. */
  public static void ignoreContractsOf(String names) {
    CONTRACTS_IGNORED.addAll(List.of(names.split(" ")));
  }

  /** Refuses the kinds that no contract makes copyable. */
  public static void checkKind(Class<?> type) {
    if (JPype.owns(type)) {
      throw new Refusal("it belongs to JPype and points into this process's memory");
    }
    if (Thread.class.isAssignableFrom(type)) {
      throw new Refusal("a java.lang.Thread belongs to its process");
    }
  }

  /** Native methods, and finalizers that do something, mean that some field is really a pointer or a handle. */
  public static void checkNoNativeState(Class<?> owner) {
    boolean hasNative = false;
    boolean hasFinalizer = false;
    try {
      for (Method method : owner.getDeclaredMethods()) {
        hasNative |= Modifier.isNative(method.getModifiers());
        hasFinalizer |= method.getName().equals("finalize") && method.getParameterCount() == 0;
      }
    } catch (NoClassDefFoundError e) {
      // Some method mentions an optional library that is absent.
      ClassFile file = ClassFile.of(owner);
      hasNative = file == null || file.hasNativeMethods();
      hasFinalizer = file == null || file.methodSignatures().contains("finalize()V");
    }
    if (hasNative) {
      throw new Refusal(owner.getName() + " has native methods, so its fields may point outside the Java heap");
    }
    if (hasFinalizer && !hasEmptyFinalizer(owner)) {
      throw new Refusal(owner.getName() + " has a finalizer, so a copy would release its resource twice");
    }
  }

  /** Nothing, or nothing but super.finalize(), which is judged with the superclass. */
  private static boolean hasEmptyFinalizer(Class<?> owner) {
    ClassFile file = ClassFile.of(owner);
    List<Instruction> code = file == null ? List.of() : Instruction.allOf(file, "finalize()V");
    return code.size() == 1 || code.size() == 3 && code.get(0).variable == 0 && code.get(1).name.equals("finalize");
  }

  /** Whether a JDK superclass has nothing to copy. AbstractMap only caches its views. */
  public static boolean isStateless(Class<?> owner) {
    return owner == AbstractMap.class || InstanceField.declaredBy(owner).isEmpty();
  }

  public static boolean isPlainJdkClass(Class<?> owner) {
    String name = owner.getName();
    if (!PLAIN_PACKAGES.contains(owner.getPackageName())) {
      return PLAIN_CLASSES.contains(name);
    }
    if (startsWithAny(name, EXCEPTIONS) && !name.endsWith("Iterator") || ownsThreads(owner)) {
      return false;
    }
    return !isPartOfCollection(owner) || startsWithAny(name, COUNTING_PARTS) || onlyWraps(owner);
  }

  public static Refusal unknownJdkClass(Class<?> owner) {
    if (ownsThreads(owner)) {
      return new Refusal("an executor or timer (" + owner.getName() + ") owns threads of this process");
    }
    if (Closeable.class.isAssignableFrom(owner)) {
      return new Refusal("an open file, stream or socket (" + owner.getName() + ") cannot be copied");
    }
    if (isPartOfCollection(owner)) {
      return new Refusal(owner.getName() + " points into the storage of a collection, which a load builds anew");
    }
    return new Refusal(
        owner.getName() + " is a JDK class that is not Serializable and not known to be safe to copy");
  }

  static boolean isEntryInsideMap(Class<?> type) {
    return Jdk.owns(type) && !Serializable.class.isAssignableFrom(type) && isPartOfCollection(type)
        && !isPlainJdkClass(type);
  }

  private static boolean ownsThreads(Class<?> owner) {
    return Executor.class.isAssignableFrom(owner) || owner == Timer.class;
  }

  private static boolean isPartOfCollection(Class<?> owner) {
    Class<?> outer = Classes.topLevel(owner);
    return outer != owner
        && (Collection.class.isAssignableFrom(outer)
            || Map.class.isAssignableFrom(outer)
            || outer.getName().equals("java.util.ImmutableCollections"));
  }

  /** keySet(), values(), reversed() and their like hold only the collection, entry or iterator that they show. */
  private static boolean onlyWraps(Class<?> owner) {
    for (InstanceField field : InstanceField.declaredBy(owner)) {
      Class<?> held = field.type();
      if (held != boolean.class
          && held != Object.class
          && held != Map.Entry.class
          && !Collection.class.isAssignableFrom(held)
          && !Map.class.isAssignableFrom(held)
          && !Iterator.class.isAssignableFrom(held)) {
        return false;
      }
    }
    return true;
  }

  private static boolean startsWithAny(String name, List<String> prefixes) {
    for (String prefix : prefixes) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
