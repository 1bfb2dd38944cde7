package cloudpicklejx.jdk;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.Refusal;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.read.RecordReader;
import cloudpicklejx.write.RecordWriter;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.nio.charset.Charset;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.logging.Logger;

/** JDK objects that are looked up again by name. */
public final class NamedCodec extends Codec {
  public static final Codec CONSOLE = new NamedCodec("#console");

  private static final Codec CLASS = new NamedCodec("#class");
  private static final Codec PATH = new NamedCodec("#path");
  private static final Codec CHARSET = new NamedCodec("#charset");
  private static final Codec LOGGER = new NamedCodec("#logger");
  private static final Codec SYSTEM_LOGGER = new NamedCodec("#system-logger");
  private static final Codec MEMBER = new NamedCodec("#member");
  private static final int FIELD = 0;
  private static final int METHOD = 1;
  private static final int CONSTRUCTOR = 2;

  private NamedCodec(String name) {
    super(name);
  }

  public static Codec named(String name) {
    for (Codec codec : new Codec[] {CLASS, PATH, CHARSET, LOGGER, SYSTEM_LOGGER, MEMBER, CONSOLE}) {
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

  @Override
  public boolean isValue() {
    return true;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    if (this == CLASS) {
      out.writeClass((Class<?>) object);
    } else if (this == MEMBER) {
      writeMember((Member) object, out);
    } else {
      out.data.writeString(nameOf(object));
    }
  }

  @Override
  public Object create(RecordReader in) {
    switch (name) {
      case "#class": return in.readClass();
      case "#member": return readMember(in);
      case "#path": return Path.of(in.readString());
      case "#charset": return Charset.forName(in.readString());
      case "#logger": return Logger.getLogger(in.readString());
      case "#system-logger": return System.getLogger(in.readString());
      default: return in.readString().equals("out") ? System.out : System.err;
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
      default: return object == System.out ? "out" : "err";
    }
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
