package cloudpicklejx.jdk;

import cloudpicklejx.Jdk;
import cloudpicklejx.Refusal;
import cloudpicklejx.access.NamedFields;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordWriter;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import javax.swing.event.EventListenerList;
import javax.swing.undo.UndoManager;

/** Stands for a class of which a few objects have another codec than the rest. It writes and reads nothing itself. */
public final class Chooser extends Codec {
  /** With their subclasses. By name, since a trimmed runtime may lack some. */
  private static final Set<String> CLASSES =
      Set.of(
          "java.io.InputStream", "java.io.ObjectStreamClass", "java.io.OutputStream", "java.security.Provider",
          "java.util.ResourceBundle", "java.util.concurrent.ForkJoinPool", "java.util.regex.Pattern");
  private static final String DOCUMENT = "javax.swing.text.AbstractDocument";

  private final Codec usual;
  private final Map<Object, Field> constants;
  private final Class<?> document;

  private Chooser(Codec usual, Map<Object, Field> constants, Class<?> document) {
    super(usual.name);
    this.usual = usual;
    this.constants = constants;
    this.document = document;
  }

  /** The usual codec itself, if all objects of the class have it. */
  public static Codec around(Class<?> type, Codec usual) {
    Map<Object, Field> constants = usual.isValue() ? Map.of() : JdkConstants.of(type);
    boolean hasExceptions = !constants.isEmpty() || type == WeakHashMap.class || LinkedViewCodec.covers(type);
    for (Class<?> base = type; base != null; base = base.getSuperclass()) {
      if (base.getName().equals(DOCUMENT)) {
        return new Chooser(usual, constants, base);
      }
      hasExceptions |= CLASSES.contains(base.getName());
    }
    return hasExceptions ? new Chooser(usual, constants, null) : usual;
  }

  /** The codec that reads the records which are stored under the class's name. */
  public static Codec usualOf(Codec codec) {
    return codec instanceof Chooser ? ((Chooser) codec).usual : codec;
  }

  @Override
  public Codec choose(Object object, RecordWriter out) {
    Codec exception = exceptionOrNull(object);
    return exception != null ? exception : usual.choose(object, out);
  }

  /** The codec that this one object has instead of its class's, or null. */
  public Codec exceptionOrNull(Object object) {
    if (document != null) {
      checkListenersOfDocument(object);
    }
    if (PerThreadMapCodec.covers(object)) {
      return PerThreadMapCodec.INSTANCE;
    }
    if (LinkedViewCodec.covers(object.getClass())) {
      return LinkedViewCodec.isReversed(object) ? null : LinkedViewCodec.INSTANCE;
    }
    Codec named = NamedCodec.coveringObject(object);
    return named == null && !constants.isEmpty() && constants.containsKey(object) ? NamedCodec.named("#jdk-constant") : named;
  }

  /** A Swing document's hook drops its listeners. Swing's own components register again, and the program's do not. */
  private void checkListenersOfDocument(Object object) {
    for (Object listener : ((EventListenerList) NamedFields.of(document).get(object, "listenerList")).getListenerList()) {
      if (!Jdk.owns(listener.getClass()) || listener instanceof UndoManager) {
        throw new Refusal("Swing would load this document without its listener, a " + listener.getClass().getName());
      }
    }
  }
}
