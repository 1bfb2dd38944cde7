package cloudpicklejx.objects;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.Migration;
import cloudpicklejx.codec.Fields;
import cloudpicklejx.codec.PlainLayer;
import cloudpicklejx.codec.RecordReader;
import java.util.LinkedHashMap;
import java.util.Map;

/** Reads nothing, and sets the fields for which migrate has given values. It comes first, so that hooks see them. */
final class AddedFields extends PlainLayer {
  final Map<InstanceField, Migration> sources = new LinkedHashMap<>();

  AddedFields() {
    super(Object.class, Kind.PLAIN, Fields.NONE);
  }

  @Override
  public void fill(Object shell, RecordReader in) {
    sources.forEach((field, migration) -> migration.supply(field, shell));
  }
}
