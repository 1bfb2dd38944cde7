package cloudpicklejx.jdk;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A ReferenceQueue, with the references that wait in it. */
final class ReferenceQueueCodec extends BaseClassCodec {
  private static final InstanceField HEAD = InstanceField.find(ReferenceQueue.class, "head");
  private static final InstanceField LOCK = InstanceField.find(ReferenceQueue.class, "lock");
  private static final InstanceField NEXT = InstanceField.find(Reference.class, "next");

  private final Constructor<?> constructor = borrow(ReferenceQueue.class);

  ReferenceQueueCodec(Class<?> type) {
    super(type, ReferenceQueue.class);
  }

  @Override
  void writeBase(Object queue, RecordWriter out) {
    List<Object> waiting = new ArrayList<>();
    synchronized (LOCK.get(queue)) {
      for (Object each = HEAD.get(queue); each != null; each = NEXT.get(each) == each ? null : NEXT.get(each)) {
        waiting.add(each);
      }
    }
    // The latest is at the head.
    Collections.reverse(waiting);
    out.data.writeCount(waiting.size());
    for (Object each : waiting) {
      out.writeReference(each);
    }
  }

  @Override
  public Object create(RecordReader in) throws ReflectiveOperationException {
    return constructor.newInstance();
  }

  @Override
  void fillBase(Object shell, RecordReader in) {
    in.skipReferences(in.readCount());
  }

  @Override
  public boolean needsFinish() {
    return true;
  }

  @Override
  public Object finish(Object queue, RecordReader in) throws Throwable {
    for (int left = in.readCount(); left > 0; left--) {
      Object reference = in.take();
      ReferenceCodec.QUEUE.set(reference, queue);
      Access.declaredMethod(ReferenceQueue.class, "enqueue", Reference.class).invoke(queue, reference);
    }
    in.prepareAll();
    return queue;
  }
}
