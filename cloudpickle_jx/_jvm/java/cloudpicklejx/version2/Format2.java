package cloudpicklejx.version2;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.objects.Anatomy;
import cloudpicklejx.objects.ObjectCodec;
import cloudpicklejx.read.Format;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Version 2 gives plain superclasses back field by field. */
public class Format2 extends Format {
  public Format2() {}

  @Override
  protected Codec beside(Codec codec, List<Class<?>> hooked) {
    Anatomy anatomy = codec instanceof ObjectCodec ? ((ObjectCodec) codec).anatomy : null;
    if (anatomy == null || !anatomy.hasSuperclassLayer() && !anatomy.canStartFromConstructor()) {
      return codec;
    }
    // The writer has set the superclasses apart wherever the object's own hooks may rebuild them.
    boolean waitsForOwnHooks = waitsForOwnHooks(anatomy);
    Set<InstanceField> lent = new HashSet<>();
    for (Class<?> user : hooked) {
      for (InstanceField field : anatomy.superclassFields()) {
        boolean isOwn = waitsForOwnHooks && field.isBound() && field.declarer().isAssignableFrom(user);
        if (field.isBound() && !isOwn && ChangesByHooks.of(user, anatomy.type).mayChange(field)) {
          lent.add(field);
        }
      }
    }
    // Nothing is stored of superclasses with no fields, and yet their constructor may have to run.
    return waitsForOwnHooks || !lent.isEmpty()
        ? new ObjectCodec(anatomy.withSuperclasses(new FieldByFieldLayer(anatomy, waitsForOwnHooks, lent)))
        : anatomy.superclassFields().isEmpty() ? codec.beside(List.of()) : codec;
  }

  protected boolean waitsForOwnHooks(Anatomy anatomy) {
    return anatomy.hasSuperclassLayer();
  }
}
