package cloudpicklejx.jdk;

import static cloudpicklejx.jdk.PartsCodec.parts;

import cloudpicklejx.LoadFailure;
import java.lang.management.ManagementFactory;
import java.lang.management.PlatformManagedObject;
import java.util.List;

/** The JVM's management beans, which programs keep to read clocks and memory use. They go by name. */
final class ManagementBeans {
  static final String NAME = "#management-bean";
  static final List<PartsCodec<?>> ALL =
      List.of(
          new PartsCodec<>(
              NAME,
              PlatformManagedObject.class,
              bean -> parts(bean.getObjectName().toString()),
              parts -> named(parts.next())));

  private ManagementBeans() {}

  private static Object named(String name) {
    for (Class<? extends PlatformManagedObject> kind : ManagementFactory.getPlatformManagementInterfaces()) {
      for (PlatformManagedObject bean : ManagementFactory.getPlatformMXBeans(kind)) {
        if (bean.getObjectName().toString().equals(name)) {
          return bean;
        }
      }
    }
    throw new LoadFailure("this JVM has no management bean " + name);
  }
}
