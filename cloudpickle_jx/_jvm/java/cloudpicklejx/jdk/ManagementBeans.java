package cloudpicklejx.jdk;

import cloudpicklejx.LoadFailure;
import java.lang.management.ManagementFactory;
import java.lang.management.PlatformManagedObject;
import java.util.List;

/** The JVM's management beans, which programs keep to read clocks and memory use. They go by name. */
final class ManagementBeans {
  static final String NAME = "#management-bean";
  static final List<PartsCodec<?>> ALL =
      List.of(new PartsCodec<>(
          NAME, PlatformManagedObject.class, bean -> PartsCodec.parts(bean.getObjectName().toString()), in -> named(in.take())));

  private ManagementBeans() {}

  private static Object named(Object name) {
    return ManagementFactory.getPlatformManagementInterfaces().stream()
        .flatMap(kind -> ManagementFactory.getPlatformMXBeans(kind).stream())
        .filter(bean -> bean.getObjectName().toString().equals(name))
        .findAny()
        .orElseThrow(() -> new LoadFailure("this JVM has no management bean " + name));
  }
}
