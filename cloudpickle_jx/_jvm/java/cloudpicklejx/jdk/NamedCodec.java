package cloudpicklejx.jdk;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.Refusal;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.NamedFields;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import java.io.File;
import java.io.ObjectStreamClass;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.nio.charset.Charset;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.security.Provider;
import java.security.Security;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.MissingResourceException;
import java.util.Optional;
import java.util.ResourceBundle;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.logging.Logger;
import java.util.regex.Pattern;

/** JDK objects that are looked up again by name. */
public final class NamedCodec extends Codec {
  /** What a HashSet, and what a TreeSet, maps each element to. They compare it with ==. */
  public static final List<Object> SET_MARKERS =
      List.of(NamedFields.constant(HashSet.class, "PRESENT"), NamedFields.constant(TreeSet.class, "PRESENT"));

  private static final Map<String, Codec> BY_NAME = new ConcurrentHashMap<>();
  private static final String UNNAMED = "unnamed module of ";
  private static final int FIELD = 0;
  private static final int METHOD = 1;
  private static final int CONSTRUCTOR = 2;

  private NamedCodec(String name) {
    super(name);
  }

  public static Codec named(String name) {
    BY_NAME.putIfAbsent(name, new NamedCodec(name));
    return BY_NAME.get(name);
  }

  /** The codec for all objects of a JDK class, or null. */
  static Codec covering(Class<?> type) {
    if (type == Class.class) {
      return named("#class");
    } else if (type == Field.class || type == Method.class || type == Constructor.class) {
      return named("#member");
    } else if (FileSystem.class.isAssignableFrom(type) && type.isInstance(FileSystems.getDefault())) {
      return named("#file-system");
    } else if (type == Module.class) {
      return named("#module");
    } else if (Path.class.isAssignableFrom(type)) {
      return named("#path");
    } else if (Charset.class.isAssignableFrom(type)) {
      return named("#charset");
    } else if (System.Logger.class.isAssignableFrom(type)) {
      return named("#system-logger");
    }
    // The package comes first because a trimmed runtime may lack the logging module.
    boolean isLogger = type.getPackageName().equals("java.util.logging") && Logger.class.isAssignableFrom(type);
    return isLogger ? named("#logger") : null;
  }

  /** The codec for one object of a class that has a {@link Chooser}, or null. */
  static Codec coveringObject(Object object) {
    if (object == System.in || object == System.out || object == System.err) {
      return named("#console");
    } else if (object instanceof ForkJoinPool && object == ForkJoinPool.commonPool()) {
      return named("#common-pool");
    } else if (object instanceof Provider && Security.getProvider(((Provider) object).getName()) == object) {
      return named("#provider");
    } else if (object instanceof ResourceBundle && isFoundByName((ResourceBundle) object)) {
      return named("#resource-bundle");
    } else if (object instanceof ObjectStreamClass) {
      // It has no serial fields: the JDK's streams write it in a form of its own.
      return named("#stream-class");
    }
    // A Pattern's own hook leaves it uncompiled, and Matcher.usePattern then fails.
    return object instanceof Pattern ? named("#pattern") : null;
  }

  private static boolean isFoundByName(ResourceBundle bundle) {
    try {
      return bundle.getBaseBundleName() != null
          && bundle(bundle.getBaseBundleName(), bundle.getLocale()).getClass() == bundle.getClass();
    } catch (MissingResourceException e) {
      return false;
    }
  }

  private static ResourceBundle bundle(String baseName, Locale locale) {
    return ResourceBundle.getBundle(baseName, locale, Classes.loaderNamed("jpype"));
  }

  @Override
  public boolean isValue() {
    return true;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    if (name.equals("#present")) {
      out.data.writeCount(SET_MARKERS.indexOf(object));
    } else if (name.equals("#jdk-constant")) {
      Field field = JdkConstants.of(object.getClass()).get(object);
      out.writeClass(field.getDeclaringClass());
      out.data.writeString(field.getName());
    } else if (object instanceof Class) {
      out.writeClass((Class<?>) object);
    } else if (object instanceof ObjectStreamClass) {
      out.writeClass(((ObjectStreamClass) object).forClass());
    } else if (object instanceof Member) {
      writeMember((Member) object, out);
    } else if (object instanceof ResourceBundle) {
      out.data.writeString(((ResourceBundle) object).getBaseBundleName());
      Locale locale = ((ResourceBundle) object).getLocale();
      out.data.writeString(locale.equals(Locale.ROOT) ? "" : locale.toLanguageTag());
    } else if (object instanceof Pattern) {
      out.data.writeString(((Pattern) object).pattern());
      // flags() has those that the expression itself has switched on by its end, too.
      out.data.writeCount((int) NamedFields.of(Pattern.class).bits(object, "flags"));
    } else {
      out.data.writeString(nameOf(object));
    }
  }

  @Override
  public Object create(RecordReader in) {
    switch (name) {
      case "#present": return SET_MARKERS.get(in.readCount());
      case "#jdk-constant": return NamedFields.constant(in.readClass(), in.readString());
      case "#class": return in.readClass();
      case "#stream-class": return ObjectStreamClass.lookupAny(in.readClass());
      case "#member": return readMember(in);
      case "#path": return Path.of(in.readString());
      case "#charset": return Charset.forName(in.readString());
      case "#logger": return Logger.getLogger(in.readString());
      case "#system-logger": return System.getLogger(in.readString());
      case "#class-loader": return Classes.loaderNamed(in.readString());
      case "#resource-bundle": return bundle(in.readString(), Locale.forLanguageTag(in.readString()));
      case "#file-system": return FileSystems.getDefault();
      case "#common-pool": return ForkJoinPool.commonPool();
      case "#module": return module(in.readString());
      case "#pattern": return Pattern.compile(in.readString(), in.readCount());
      case "#provider": return provider(in.readString());
      case "#console": return Map.of("in", System.in, "out", System.out, "err", System.err).get(in.readString());
      default: throw LoadFailure.damaged("unknown record kind " + name);
    }
  }

  private String nameOf(Object object) {
    switch (name) {
      case "#path":
        if (((Path) object).getFileSystem() != FileSystems.getDefault()) {
          throw new Refusal("the path is inside a file system that this process opened");
        }
        // Every system takes a slash for a separator.
        return object.toString().replace(File.separatorChar, '/');
      case "#charset": return ((Charset) object).name();
      case "#logger":
        if (((Logger) object).getName() == null) {
          throw new Refusal("an anonymous logger has no name to be found by");
        }
        return ((Logger) object).getName();
      case "#system-logger": return ((System.Logger) object).getName();
      case "#class-loader": return Classes.nameOfLoader((ClassLoader) object);
      case "#module":
        Module module = (Module) object;
        return module.isNamed() ? module.getName() : UNNAMED + Classes.nameOfLoader(module.getClassLoader());
      case "#common-pool": case "#file-system": return "";
      case "#provider": return ((Provider) object).getName();
      default: return object == System.in ? "in" : object == System.out ? "out" : "err";
    }
  }

  private static Module module(String name) {
    if (name.startsWith(UNNAMED)) {
      return Classes.loaderNamed(name.substring(UNNAMED.length())).getUnnamedModule();
    }
    return ModuleLayer.boot().findModule(name).orElseThrow(() -> new LoadFailure("this JVM has no module " + name));
  }

  private static Provider provider(String name) {
    return Optional.ofNullable(Security.getProvider(name))
        .orElseThrow(() -> new LoadFailure("this JVM has no security provider " + name));
  }

  @SuppressWarnings("deprecation") // isAccessible reads exactly the flag that is to be copied.
  private static void writeMember(Member member, RecordWriter out) {
    out.writeClass(member.getDeclaringClass());
    out.data.writeString(member.getName());
    out.data.writeCount(member instanceof Field ? FIELD : member instanceof Method ? METHOD : CONSTRUCTOR);
    out.writeClasses(
        member instanceof Field ? new Class<?>[0] : ((Executable) member).getParameterTypes());
    out.data.writeCount(((AccessibleObject) member).isAccessible() ? 1 : 0);
  }

  private static Object readMember(RecordReader in) {
    Class<?> owner = in.readClass();
    String memberName = in.readString();
    int kind = in.readCount();
    Class<?>[] parameters = in.readClasses();
    try {
      AccessibleObject member =
          kind == FIELD
              ? owner.getDeclaredField(memberName)
              : kind == METHOD
                  ? owner.getDeclaredMethod(memberName, parameters)
                  : owner.getDeclaredConstructor(parameters);
      if (in.readCount() != 0) {
        member.setAccessible(true);
      }
      return member;
    } catch (NoSuchFieldException | NoSuchMethodException e) {
      throw LoadFailure.changed(owner, "its member " + memberName + " is gone");
    }
  }
}
