package cloudpicklejx.version1;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.Classes;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.objects.Anatomy;
import cloudpicklejx.version2.Format2;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.List;

/** Version 1 has its records in any order, and every plain superclass ahead of the data of hooks. */
public final class Format1 extends Format2 {
  public Format1() {}

  @Override
  protected Codec named(String name, Classes classes) {
    boolean isReference = name.equals(WeakReference.class.getName()) || name.equals(SoftReference.class.getName());
    return isReference ? new BareReferenceCodec(classes.find(name)) : super.named(name, classes);
  }

  @Override
  protected Codec beside(Codec codec, List<Class<?>> hooked) {
    return codec == ExternalCodec.INSTANCE ? codec : new UnorderedCodec(super.beside(codec, List.of()));
  }

  @Override
  protected boolean waitsForOwnHooks(Anatomy anatomy) {
    return anatomy.hasSuperclassLayer() || anatomy.hasDataOfHooks() && !Jdk.owns(anatomy.firstPlainSuperclass());
  }
}
