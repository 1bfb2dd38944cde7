package cloudpicklejx;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/** Dynamic proxies: their interfaces and their handler. */
final class ProxyCodec extends Codec implements InvocationHandler {
  static final String NAME = "#proxy";
  static final Codec INSTANCE = new ProxyCodec();

  private static final Slot HANDLER = Slot.find(Proxy.class, "h");

  private ProxyCodec() {
    super(NAME);
  }

  static boolean isPythonObject(Object object) {
    return object instanceof Proxy
        && HANDLER.get(object).getClass().getName().startsWith("org.jpype.");
  }

  @Override
  Codec choose(Object object, GraphWriter writer) {
    return isPythonObject(object) ? ExternalCodec.INSTANCE : this;
  }

  @Override
  void write(Object object, RecordWriter out) {
    out.writeClasses(object.getClass().getInterfaces());
    out.writeReference(HANDLER.get(object));
  }

  @Override
  Object create(RecordReader in) {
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
  void fill(Object shell, RecordReader in) {
    in.link(shell, HANDLER);
  }

  /** Serves as the handler until the real one is in place. */
  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) {
    throw new IllegalStateException("the proxy is still being loaded");
  }
}
