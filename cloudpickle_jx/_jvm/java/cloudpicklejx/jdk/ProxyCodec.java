package cloudpicklejx.jdk;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.JPype;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/** Dynamic proxies: their interfaces and their handler. */
public final class ProxyCodec extends Codec implements InvocationHandler {
  public static final String NAME = "#proxy";
  public static final Codec INSTANCE = new ProxyCodec(NAME);
  /** For a proxy of an interface that declares readResolve, which the handler then answers. */
  static final String RESOLVING_NAME = "#resolving-proxy";
  static final Codec RESOLVING = new ProxyCodec(RESOLVING_NAME);
  private static final ClassValue<MethodHandle[]> WRITE_REPLACE_AND_READ_RESOLVE =
      new ClassValue<>() {
        @Override
        protected MethodHandle[] computeValue(Class<?> type) {
          return new MethodHandle[] {Access.hook(type, "writeReplace"), Access.hook(type, "readResolve")};
        }
      };

  private static final InstanceField HANDLER = InstanceField.find(Proxy.class, "h");

  private ProxyCodec(String name) {
    super(name);
  }

  public static boolean isPythonObject(Object object) {
    return object instanceof Proxy && JPype.owns(HANDLER.get(object).getClass());
  }

  /** The address of the native record that JPype keeps for a Python object's proxy. */
  public static long nativeRecordOf(Object proxy) {
    return JPype.recordOf(HANDLER.get(proxy));
  }

  @Override
  public Codec choose(Object object, RecordWriter out) {
    if (isPythonObject(object)) {
      return ExternalCodec.INSTANCE;
    }
    return WRITE_REPLACE_AND_READ_RESOLVE.get(object.getClass())[1] == null ? INSTANCE : RESOLVING;
  }

  @Override
  public Object replace(Object object) throws Throwable {
    MethodHandle writeReplace = WRITE_REPLACE_AND_READ_RESOLVE.get(object.getClass())[0];
    return writeReplace == null ? object : writeReplace.invoke(object);
  }

  @Override
  public boolean needsFinish() {
    return this == RESOLVING;
  }

  @Override
  public boolean resolves() {
    return this == RESOLVING;
  }

  @Override
  public boolean has(Trait trait) {
    return this == RESOLVING && trait == Trait.RUNS_APPLICATION_CODE;
  }

  @Override
  public Object finish(Object shell, RecordReader in) throws Throwable {
    return WRITE_REPLACE_AND_READ_RESOLVE.get(shell.getClass())[1].invoke(shell);
  }

  @Override
  public void write(Object object, RecordWriter out) {
    out.writeClasses(object.getClass().getInterfaces());
    out.writeReference(HANDLER.get(object));
  }

  @Override
  public Object create(RecordReader in) {
    Class<?>[] interfaces = in.readClasses();
    ClassLoader loader = in.classes.loader();
    for (Class<?> each : interfaces) {
      if (!java.lang.reflect.Modifier.isPublic(each.getModifiers())) {
        loader = each.getClassLoader();
      }
    }
    return Proxy.newProxyInstance(loader, interfaces, this);
  }

  @Override
  public void fill(Object shell, RecordReader in) {
    in.link(shell, HANDLER);
  }

  /** Serves as the handler until the real one is in place. */
  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) {
    throw new IllegalStateException("the proxy is still being loaded");
  }
}
