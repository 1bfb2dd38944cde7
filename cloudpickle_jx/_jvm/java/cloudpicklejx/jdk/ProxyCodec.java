package cloudpicklejx.jdk;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.read.RecordReader;
import cloudpicklejx.write.GraphWriter;
import cloudpicklejx.write.RecordWriter;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/** Dynamic proxies: their interfaces and their handler. */
public final class ProxyCodec extends Codec implements InvocationHandler {
  public static final String NAME = "#proxy";
  public static final Codec INSTANCE = new ProxyCodec();

  private static final InstanceField HANDLER = InstanceField.find(Proxy.class, "h");

  private ProxyCodec() {
    super(NAME);
  }

  public static boolean isPythonObject(Object object) {
    return object instanceof Proxy
        && HANDLER.get(object).getClass().getName().startsWith("org.jpype.");
  }

  @Override
  public Codec choose(Object object, GraphWriter writer) {
    return isPythonObject(object) ? ExternalCodec.INSTANCE : this;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    out.writeClasses(object.getClass().getInterfaces());
    out.writeReference(HANDLER.get(object));
  }

  @Override
  public Object create(RecordReader in) {
    Class<?>[] interfaces = in.readClasses();
    ClassLoader loader = in.reader.classes.loader();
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
