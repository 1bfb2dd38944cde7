package cloudpicklejx.containers;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The object that a HashSet, and the one that a TreeSet, maps each element to. They compare it with ==. */
public final class SetMarkers extends Codec {
  public static final String NAME = "#present";
  public static final Codec CODEC = new SetMarkers();
  private static final Object OF_HASH_SET = markerOf(new HashSet<>(), HashSet.class, "map");
  private static final Object OF_TREE_SET = markerOf(new TreeSet<>(), TreeSet.class, "m");

  private SetMarkers() {
    super(NAME);
  }

  private static Object markerOf(Set<String> set, Class<?> owner, String map) {
    set.add("");
    return ((Map<?, ?>) InstanceField.find(owner, map).get(set)).get("");
  }

  public static boolean holds(Object object) {
    return object == OF_HASH_SET || object == OF_TREE_SET;
  }

  @Override
  public boolean isValue() {
    return true;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    out.data.writeCount(object == OF_HASH_SET ? 0 : 1);
  }

  @Override
  public Object create(RecordReader in) {
    return in.readCount() == 0 ? OF_HASH_SET : OF_TREE_SET;
  }
}
