package cloudpicklejx.write;

import cloudpicklejx.codec.RecordWriter;

/** One object whose record is open, because what it refers to is still being written. */
final class Frame {
  int node;
  int type;
  boolean isReplacement;
  /** Where this record starts on each of the {@link RecordStack}'s stacks. */
  int firstByte;
  int firstReference;
  int firstTarget;
  int nextTarget;
  /** Whether it refers to anything but strings. */
  boolean hasTargets;
  /** An array whose elements are read only when their turn comes, as the JDK reads them. */
  Object[] elements;
  int elementCount;
  int nextElement;
  int firstElementReference;
  /** If the elements' order means nothing: how many of them make an entry. Otherwise 0. */
  int unorderedStride;
  RecordWriter.Step rest;
}
