package cloudpicklejx.write;

import cloudpicklejx.codec.Codec;

/** Takes a writer's records: each after all that it refers to, unless a cycle leads back. */
interface RecordSink {
  /** Types are numbered from 1, in the order of these calls. */
  void addType(Codec codec);

  void addString(int node, String text);

  /** The record is the top of the writer's stacks, from where the frame starts. */
  void add(Frame frame, RecordStack record);
}
