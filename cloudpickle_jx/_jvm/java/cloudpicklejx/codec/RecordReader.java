package cloudpicklejx.codec;

import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.io.Input;
import java.io.ObjectInputValidation;
import java.util.List;
import java.util.function.Predicate;

/** A cursor over one object's record: its bytes, and the objects that it refers to. */
public abstract class RecordReader extends Input {
  public final Classes classes;

  protected RecordReader(Classes classes) {
    super(null, 0);
    this.classes = classes;
  }

  /** A second cursor at the same place. Outside a cycle, it is good only until the codec's call returns. */
  public abstract RecordReader copy();

  public abstract int referencesLeft();

  public abstract void skipReferences(int count);

  public abstract boolean nextIsValue();

  public abstract boolean nextIsFinished();

  /** Whether each of the record's references is finished, or has a shell that stays and passes the test. */
  public abstract boolean areAllFinishedOr(Predicate<Object> test);

  /** Whether {@link Codec#fill} has run, or was to run, for this record. */
  public abstract boolean isFilled();

  /** Whether what the record refers to may be part of a cycle. */
  public abstract boolean mayMeetCycle();

  /** Whether a hook may look at this object before it is finished. */
  public abstract boolean isHeldBack();

  /** Points a field at the next reference, now or as soon as that has its final object. */
  public abstract void link(Object holder, InstanceField field);

  public abstract void linkElements(Object[] array, int from, int to);

  /** Finishes the next reference, as far as cycles allow. */
  public abstract void prepare();

  /** The next reference's object as it is now, which may be an empty shell or null. */
  public abstract Object takeShell();

  /** Whether Python holds this record's shell already, so that no other object can take its place. */
  public abstract boolean isGivenToPython();

  /** Finishes the references that a hook left unread, too. */
  public abstract void prepareAll();

  /** The next reference, for code that keeps it where it cannot be corrected later. */
  public abstract Object take();

  /** The same, as the type that the caller expects. */
  @SuppressWarnings("unchecked")
  public final <T> T part() {
    return (T) take();
  }

  /** The same for a hook, which may hash what it gets, and gets an unresolved replacement as it does from the JDK. */
  public abstract Object takeForHook();

  /**
   * Puts the next reference into an array, and returns whether it is there yet. If it is not, the
   * element keeps its value until the object exists.
   */
  public abstract boolean takeInto(Object[] array, int index, boolean isKey);

  /** All that refers to the next reference is pointed at {@code object} instead. */
  public abstract void supersede(Object object);

  /** While a hook waits for its default fields: how to set them early, should its object be needed as a key. */
  public abstract void setLanding(Runnable landFields);

  public abstract boolean mayBeNeededEarly();

  /** A hook is about to use the containers between this cursor and {@code later}. */
  public abstract void repairUpTo(RecordReader later);

  /** Builds a container, and checks it again later if its keys may still change. */
  public abstract void watch(Suspect suspect);

  /** Runs an action once the containers that this record leads to are built for good. */
  public abstract void afterContainers(Runnable action);

  /** Runs an action once all that this record refers to can be finished. */
  public abstract void afterAll(Runnable action);

  /**
   * Runs an action once all that this record leads to is complete. That is at once if it can be, and as the whole
   * load ends if it leads to Python objects.
   */
  public abstract void afterPython(Runnable action);

  /** Leaves the record's unread references until the walk is over, and runs an action once they are finished. */
  public abstract void afterWalk(Runnable action);

  /** Runs an action once this object is finished, and all the hooks and validations so far have run. */
  public abstract void afterValidations(Runnable action);

  public abstract void registerValidation(ObjectInputValidation validation, int priority);

  /** The thread that asked for the load. Deep hooks may run on another. */
  public abstract Thread caller();

  /** Whether the records were written in a format version before this one. */
  public abstract boolean isOlderThan(int version);

  /** The load's objects by node, as far as they exist. Setting one changes what later references to that node get. */
  public abstract List<Object> objects();

  /** The codec that would write objects of this class. */
  public abstract Codec codecOf(Class<?> type);

  /** Whether streams of two objects would say the same. One that holds a Python object is like no other. */
  public abstract boolean haveSameState(Object one, Object other);

  /** The load's one object of this class, in which a package of codecs keeps what it knows across records. */
  public abstract <T> T shared(Class<T> type);

  /** Returns a cursor into what a hook wrote, and moves this one past it. */
  public final RecordReader enterTokens() {
    int length = (int) readBits(4);
    int count = (int) readBits(4);
    RecordReader inside = copy();
    skip(length);
    skipReferences(count);
    return inside;
  }

  public final Class<?> readClass() {
    return classes.find(readString());
  }

  public final Class<?>[] readClasses() {
    Class<?>[] types = new Class<?>[readCount()];
    for (int i = 0; i < types.length; i++) {
      types[i] = readClass();
    }
    return types;
  }
}
