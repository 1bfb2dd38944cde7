package cloudpicklejx.iterators;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import java.util.Map;
import java.util.Set;

/** Writes an entry of a JDK map as its key and its value. {@link HeldEntries} ties it to its map. */
public final class HeldEntryCodec extends Codec {
  public static final String NAME = "#held-entry";
  public static final Codec INSTANCE = new HeldEntryCodec();

  private static final Set<String> NODE_CLASSES =
      Set.of(
          "java.util.HashMap$Node",
          "java.util.HashMap$TreeNode",
          "java.util.Hashtable$Entry",
          "java.util.LinkedHashMap$Entry",
          "java.util.TreeMap$Entry");
  private static final InstanceField KEY = InstanceField.find(HeldEntry.class, "key");
  private static final InstanceField VALUE = InstanceField.find(HeldEntry.class, "value");

  private HeldEntryCodec() {
    super(NAME);
  }

  public static boolean covers(Class<?> type) {
    return type == HeldEntry.class || NODE_CLASSES.contains(type.getName());
  }

  @Override
  public boolean has(Trait trait) {
    return trait == Trait.KEY_BY_VALUE;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    Map.Entry<?, ?> entry = (Map.Entry<?, ?>) object;
    out.writeReference(entry.getKey());
    out.writeReference(entry.getValue());
    out.shared(HeldEntries.class).add(entry);
  }

  @Override
  public Object create(RecordReader in) {
    return new HeldEntry();
  }

  @Override
  public void fill(Object shell, RecordReader in) {
    in.link(shell, KEY);
    in.link(shell, VALUE);
  }
}
