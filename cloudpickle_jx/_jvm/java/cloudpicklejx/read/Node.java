package cloudpicklejx.read;

import cloudpicklejx.codec.Codec;
import java.util.List;

/** A record whose object could not be finished as it was parsed. */
final class Node {
  enum State {
    UNSEEN,
    /** On the walk's stack, while what it refers to is being finished. */
    VISITING,
    /** Inside its codec's finish. */
    RUNNING,
    DONE
  }

  final int number;
  Codec codec;
  /** Whether the record is of what writeReplace returned, which readResolve turns back. */
  final boolean isReplacement;
  final byte[] bytes;
  final int position;
  final int[] references;

  State state = State.UNSEEN;
  boolean isCreated;
  boolean isFilled;
  /** Whether something that it leads to refers back to it. */
  boolean startsCycle;
  /** Whether a hook may see it unfinished, so that it must then look as it does under the JDK. */
  boolean isHeldBack;
  /** Whether an object that a hook made may still take its place. */
  boolean mayBeSuperseded;
  /** Whether its children have been finished ahead of the walk, which is done once at most. */
  boolean hasEarlyChildren;
  boolean isOpenedToPython;
  boolean isGivenToPython;
  /** About how deeply hooks will nest to finish it. */
  int hookDepth;
  int stackPosition;
  int nextReference;
  /** The highest external that it leads to, or 0. Python supplies them in that order. */
  int lastExternal;
  /** The fields and elements to set when its object is created or replaced; null for none. */
  List<Link> links;
  /** Sets the fields that its hook's defaultReadObject is still reading; null at other times. */
  Runnable landFields;

  Node(int number, Codec codec, boolean isReplacement, byte[] bytes, int position, int[] references) {
    this.number = number;
    this.codec = codec;
    this.isReplacement = isReplacement;
    this.bytes = bytes;
    this.position = position;
    this.references = references;
  }

  /** Whether its unfinished object is of the class that its holders expect. */
  boolean hasShell() {
    return !isReplacement && !codec.isBuiltLate();
  }

  boolean isUnresolved() {
    return state != State.DONE && codec.resolves();
  }
}
