package cloudpicklejx.jdk;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.Refusal;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.NamedFields;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import java.io.ObjectStreamClass;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.nio.charset.Charset;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.security.Provider;
import java.security.Security;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.MissingResourceException;
import java.util.Optional;
import java.util.ResourceBundle;
import java.util.concurrent.ForkJoinPool;
import java.util.logging.Logger;
import java.util.regex.Pattern;

/** JDK objects that are looked up again by name. */
public final class NamedCodec extends Codec {
  public static final Codec CONSOLE = new NamedCodec("#console");
  static final Codec CLASS_LOADER = new NamedCodec("#class-loader");

  private static final Codec BUNDLE = new NamedCodec("#resource-bundle");
  private static final Codec COMMON_POOL = new NamedCodec("#common-pool");
  private static final Codec FILE_SYSTEM = new NamedCodec("#file-system");
  private static final Codec MODULE = new NamedCodec("#module");
  private static final Codec PATTERN = new NamedCodec("#pattern");
  private static final Codec PROVIDER = new NamedCodec("#provider");
  private static final Codec CLASS = new NamedCodec("#class");
  private static final Codec STREAM_CLASS = new NamedCodec("#stream-class");
  private static final Codec PATH = new NamedCodec("#path");
  private static final Codec CHARSET = new NamedCodec("#charset");
  private static final Codec LOGGER = new NamedCodec("#logger");
  private static final Codec SYSTEM_LOGGER = new NamedCodec("#system-logger");
  private static final Codec MEMBER = new NamedCodec("#member");
  private static final List<Codec> ALL =
      List.of(
          BUNDLE, CHARSET, CLASS, CLASS_LOADER, COMMON_POOL, CONSOLE, FILE_SYSTEM, LOGGER, MEMBER, MODULE, PATH,
          PATTERN, PROVIDER, STREAM_CLASS, SYSTEM_LOGGER);

  private static final String UNNAMED = "unnamed module of ";
  private static final int FIELD = 0;
  private static final int METHOD = 1;
  private static final int CONSTRUCTOR = 2;

  private NamedCodec(String name) {
    super(name);
  }

  public static Codec named(String name) {
    for (Codec codec : ALL) {
      if (codec.name.equals(name)) {
        return codec;
      }
    }
    throw LoadFailure.damaged("unknown record kind " + name);
  }

  /** The codec for a JDK class, or null. */
  public static Codec covering(Class<?> type) {
    if (type == Class.class) {
      return CLASS;
    }
    if (type == Field.class || type == Method.class || type == Constructor.class) {
      return MEMBER;
    }
    if (java.nio.file.FileSystem.class.isAssignableFrom(type) && type.isInstance(FileSystems.getDefault())) {
      return FILE_SYSTEM;
    }
    if (type == Module.class) {
      return MODULE;
    }
    if (Path.class.isAssignableFrom(type)) {
      return PATH;
    }
    if (Charset.class.isAssignableFrom(type)) {
      return CHARSET;
    }
    if (System.Logger.class.isAssignableFrom(type)) {
      return SYSTEM_LOGGER;
    }
    // The package comes first because a trimmed runtime may lack the logging module.
    boolean logging = type.getPackageName().equals("java.util.logging");
    return logging && Logger.class.isAssignableFrom(type) ? LOGGER : null;
  }

  /** Picks out System.in, System.out and System.err. */
  static Codec aroundStreams(Codec usual) {
    return new Chooser(usual) {
      @Override
      Codec exceptionFor(Object object) {
        return object == System.in || object == System.out || object == System.err ? CONSOLE : null;
      }
    };
  }

  /** Picks out the pool that every JVM has, which libraries take as their default executor. */
  static Codec aroundPools(Codec usual) {
    return new Chooser(usual) {
      @Override
      Codec exceptionFor(Object object) {
        return object == ForkJoinPool.commonPool() ? COMMON_POOL : null;
      }
    };
  }

  /** Picks out the providers that are installed. */
  static Codec aroundProviders(Codec usual) {
    return new Chooser(usual) {
      @Override
      Codec exceptionFor(Object object) {
        return Security.getProvider(((Provider) object).getName()) == object ? PROVIDER : null;
      }
    };
  }

  /** Picks out the bundles that ResourceBundle.getBundle gives. */
  static Codec aroundBundles(Codec usual) {
    return new Chooser(usual) {
      @Override
      Codec exceptionFor(Object object) {
        ResourceBundle bundle = (ResourceBundle) object;
        try {
          boolean isNamed = bundle.getBaseBundleName() != null;
          return isNamed && bundle(bundle.getBaseBundleName(), bundle.getLocale()).getClass() == bundle.getClass()
              ? BUNDLE
              : null;
        } catch (MissingResourceException e) {
          return null;
        }
      }
    };
  }

  private static ResourceBundle bundle(String baseName, Locale locale) {
    return ResourceBundle.getBundle(baseName, locale, Classes.loaderNamed("jpype"));
  }

  /** An ObjectStreamClass has no serial fields: the JDK's streams write it in a form of its own. */
  static Codec aroundStreamClasses(Codec usual) {
    return new Chooser(usual) {
      @Override
      Codec exceptionFor(Object object) {
        return STREAM_CLASS;
      }
    };
  }

  /** A Pattern's own hook leaves it uncompiled, and Matcher.usePattern then fails. */
  static Codec aroundPatterns(Codec usual) {
    return new Chooser(usual) {
      @Override
      Codec exceptionFor(Object object) {
        return PATTERN;
      }
    };
  }

  @Override
  public boolean isValue() {
    return true;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    if (this == CLASS) {
      out.writeClass((Class<?>) object);
    } else if (this == STREAM_CLASS) {
      out.writeClass(((ObjectStreamClass) object).forClass());
    } else if (this == MEMBER) {
      writeMember((Member) object, out);
    } else if (this == BUNDLE) {
      out.data.writeString(((ResourceBundle) object).getBaseBundleName());
      Locale locale = ((ResourceBundle) object).getLocale();
      out.data.writeString(locale.equals(Locale.ROOT) ? "" : locale.toLanguageTag());
    } else if (this == PATTERN) {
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
      default: return Map.of("in", System.in, "out", System.out, "err", System.err).get(in.readString());
    }
  }

  private String nameOf(Object object) {
    switch (name) {
      case "#path":
        if (((Path) object).getFileSystem() != FileSystems.getDefault()) {
          throw new Refusal("the path is inside a file system that this process opened");
        }
        return object.toString();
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
    Optional<Module> module = ModuleLayer.boot().findModule(name);
    if (module.isEmpty()) {
      throw new LoadFailure("this JVM has no module " + name);
    }
    return module.get();
  }

  private static Provider provider(String name) {
    if (Security.getProvider(name) == null) {
      throw new LoadFailure("this JVM has no security provider " + name);
    }
    return Security.getProvider(name);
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
