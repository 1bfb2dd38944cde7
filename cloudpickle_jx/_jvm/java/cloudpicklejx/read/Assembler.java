package cloudpicklejx.read;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.codec.CallStack;
import cloudpicklejx.codec.Codec.Trait;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.Suspect;
import cloudpicklejx.codec.Suspects;
import cloudpicklejx.read.Node.State;
import java.util.ArrayList;
import java.util.List;

/**
 * Finishes the objects that could not be finished as they were parsed: those in a cycle, those with
 * application hooks, those that wait for Python, and all that lead to any of these.
 *
 * <p>Their shells are made and linked first. Then a depth-first walk, on a stack of its own, finishes
 * each object after what it refers to, which is the order of the JDK's own streams. Containers that are
 * built inside a cycle are checked again when the walk leaves that cycle.
 */
final class Assembler {
  private static final int NO_CYCLE = Integer.MAX_VALUE;

  final Validations validations = new Validations();
  final CallStack calls = new CallStack();
  final Waiting waiting = new Waiting();
  final Repairs repairs;
  private final GraphReader reader;
  private final LoadedGraph graph;
  private final List<Node> stack = new ArrayList<>();
  /** The lowest stack position that a reference has led back to. */
  private int cycleStart = NO_CYCLE;
  /** How many nodes are being finished ahead of their turn. */
  private int outOfTurn;
  /** Finished nodes that have left some of their children for the end of the walk, and what is to be done then. */
  private final List<Node> putOff = new ArrayList<>();
  private final List<Runnable> afterWalk = new ArrayList<>();

  Assembler(GraphReader reader, LoadedGraph graph) {
    this.reader = reader;
    this.graph = graph;
    repairs = new Repairs(graph);
  }

  /** Takes a batch's open nodes, in the order of their numbers, which start at {@code first}. */
  void assemble(List<Node> batch, int first) {
    boolean needsWalk = false;
    for (Node node : batch) {
      needsWalk |= node.codec.needsFinish() || node.codec.has(Trait.RUNS_APPLICATION_CODE);
      boolean mayBeSeenByHook = node.startsCycle && reader.hasApplicationCode();
      node.isHeldBack = mayBeSeenByHook && (node.codec.has(Trait.LANDS_LAST) || node.codec.has(Trait.GROWS));
      if (node.codec.has(Trait.SUPERSEDES)) {
        allowSuperseding(node);
      }
      if (!node.codec.has(Trait.CONSTRUCTS)) {
        create(node);
      }
    }
    for (Node node : batch) {
      if (node.isCreated && !node.isHeldBack && !node.codec.has(Trait.HOOKED)) {
        fill(node);
      }
      needsWalk |= !node.isFilled;
    }
    if (batch.size() > CallStack.SHALLOW && reader.hasApplicationCode()) {
      measureHookDepths(batch);
    }
    waiting.add(batch, first, graph);
    if (waiting.hasExternals()) {
      // Each root is finished when Python asks for it. Any sooner, a child's hook could run before its parent's.
      return;
    }
    for (int i = 0; needsWalk && i < batch.size(); i++) {
      complete(batch.get(i));
    }
    endWalk();
    for (Node node : batch) {
      graph.settle(node);
    }
  }

  private void measureHookDepths(List<Node> batch) {
    for (int i = batch.size() - 1; i >= 0; i--) {
      Node node = batch.get(i);
      for (int number : node.references) {
        Node child = number > node.number && !node.codec.has(Trait.PUTS_OFF) ? graph.node(number) : null;
        node.hookDepth = child == null ? node.hookDepth : Math.max(node.hookDepth, child.hookDepth);
      }
      node.hookDepth += node.codec.has(Trait.LEADS) ? 1 : 0;
    }
  }

  private void allowSuperseding(Node holder) {
    for (int number : holder.references) {
      Node target = graph.node(number);
      if (target != null) {
        target.mayBeSuperseded = true;
      }
    }
  }

  private void create(Node node) {
    if (!node.isCreated) {
      try {
        graph.set(node, node.codec.create(cursorAt(node)));
      } catch (Throwable e) {
        throw LoadFailure.during(node.codec.name, e);
      }
    }
  }

  private void fill(Node node) {
    if (!node.isFilled) {
      node.isFilled = true;
      try {
        node.codec.fill(graph.object(node.number), cursorAt(node));
      } catch (RuntimeException | LinkageError e) {
        throw LoadFailure.during(node.codec.name, e);
      }
    }
  }

  private RecordReader cursorAt(Node node) {
    return new RecordCursor(reader, graph, this).moveTo(node);
  }

  /** The node, unless it is finished. */
  private Node unfinished(int number) {
    Node node = graph.node(number);
    return node == null || node.state == State.DONE ? null : node;
  }

  /** A node's object for Python. It is unfinished only if a cycle through Python leads here. */
  Object giveToPython(int number) {
    Node node = unfinished(number);
    if (node != null) {
      openToPython(node);
      endWalk();
      node.isGivenToPython = node.state != State.DONE;
    } else if (!repairs.afterwards.isEmpty() && !waiting.isAnyWaiting() && stack.isEmpty()) {
      endWalk();
    }
    return graph.object(number);
  }

  /** Python may hash or call what it gets, so all that it leads to is made as complete as it can be. */
  private void openToPython(Node root) {
    List<Node> work = new ArrayList<>(List.of(root));
    while (!work.isEmpty()) {
      Node node = work.remove(work.size() - 1);
      if (!waiting.mustWait(node)) {
        complete(node);
      } else if (!node.isOpenedToPython) {
        node.isOpenedToPython = true;
        create(node);
        fill(node);
        for (int i = node.references.length - 1; i >= 0; i--) {
          Node child = unfinished(node.references[i]);
          if (child != null) {
            work.add(child);
          }
        }
      }
    }
  }

  void supply(int number, Object object) {
    // Pickle writes an object twice if a cycle leads back into the arguments that rebuild it. The first one counts.
    Node node = unfinished(number);
    if (node != null) {
      resolve(node, object);
    }
  }

  void finishAll(int... numbers) {
    for (int number : numbers) {
      complete(unfinished(number));
    }
    endWalk();
  }

  void afterWalk(Node node, Runnable action) {
    putOff.add(node);
    afterWalk.add(action);
  }

  private void endWalk() {
    for (int i = 0; i < putOff.size(); i++) {
      completeChildren(putOff.get(i));
    }
    afterWalk.forEach(Runnable::run);
    putOff.clear();
    afterWalk.clear();
    repairs.atEndOfWalk.settle(repairs.atEndOfLoad);
    if (!waiting.isAnyWaiting()) {
      runLastActions();
    }
  }

  void settle() {
    repairs.atEndOfLoad.settle(null);
    runLastActions();
    repairs.afterPython.forEach(Runnable::run);
    repairs.afterPython.clear();
  }

  private void runLastActions() {
    repairs.runAfterwards();
    validations.run();
    repairs.runAfterValidations();
  }

  /**
   * Finishes a node and all that it leads to, children first. Nodes that the walk is already inside are
   * left to it: meeting one means a cycle, which ends when the walk is back at the lowest such node.
   */
  private void complete(Node root) {
    if (root == null || root.state != State.UNSEEN) {
      return;
    }
    if (stack.isEmpty() && root.hookDepth > CallStack.SHALLOW && CallStack.holdsNoMonitor()) {
      // Hooks that share a lock cannot change threads half-way, so they start on a large stack.
      calls.continueOnNewThread(() -> walk(root));
    } else {
      walk(root);
    }
  }

  private void walk(Node root) {
    int floor = stack.size();
    push(root);
    while (stack.size() > floor) {
      int top = stack.size() - 1;
      Node node = stack.get(top);
      if (node.nextReference < node.references.length) {
        Node child = unfinished(node.references[node.nextReference++]);
        if (child != null && child.state == State.UNSEEN) {
          push(child);
        } else {
          noteIfCycle(child);
        }
        continue;
      }
      if (node.state == State.VISITING) {
        finish(node);
      }
      stack.remove(top);
      if (top == cycleStart) {
        cycleStart = NO_CYCLE;
        // Keys may also hash on Python objects, which can finish later still.
        repairs.atEndOfCycle.settle(waiting.hasExternals() ? repairs.atEndOfWalk : null);
      }
    }
  }

  private void push(Node node) {
    create(node);
    node.state = State.VISITING;
    node.stackPosition = stack.size();
    stack.add(node);
    // A hook asks for its children itself. But if a cycle will need the object that a replacement resolves to, the
    // replacement's hook must not be running already, so the walk goes to those children first.
    boolean leads = node.codec.has(Trait.LEADS) && (node.hasShell() || !node.startsCycle) || fillsInView(node);
    node.nextReference = leads ? node.references.length : 0;
  }

  /** Whether it is a container that a hook in its cycle may look into, and must then hold the elements read so far. */
  private static boolean fillsInView(Node node) {
    return node.isHeldBack && node.hasShell() && node.codec.has(Trait.GROWS);
  }

  private void noteIfCycle(Node node) {
    if (node != null && node.state != State.DONE) {
      cycleStart = Math.min(cycleStart, node.stackPosition);
    }
  }

  private void finish(Node node) {
    if (!node.codec.needsFinish() && !fillsInView(node)) {
      fill(node);
      node.state = State.DONE;
      return;
    }
    try {
      if (!calls.enter()) {
        calls.continueOnNewThread(() -> finish(node));
        return;
      }
      try {
        node.state = State.RUNNING;
        resolve(node, node.codec.finish(graph.object(node.number), cursorAt(node)));
      } finally {
        calls.leave();
      }
    } catch (Throwable e) {
      throw LoadFailure.during(node.codec.name, e);
    }
  }

  private void resolve(Node node, Object object) {
    if (node.isGivenToPython && object != graph.object(node.number)) {
      throw unresolvable(node);
    }
    node.state = State.DONE;
    graph.set(node, object);
  }

  private static LoadFailure unresolvable(Node node) {
    return new LoadFailure(
        "a " + node.codec.name + " is replaced on load (readResolve), but a cycle needs it before its"
            + " replacement exists");
  }

  void completeChildren(Node node) {
    for (int number : node.references) {
      Node child = unfinished(number);
      complete(child);
      noteIfCycle(child);
    }
  }

  /**
   * Makes a node fit for code that is about to use it: finished, unless the walk is inside it. Such
   * code may copy the elements out of an array or a list, so those must have their objects too.
   */
  void prepare(int number) {
    Node node = unfinished(number);
    complete(node);
    noteIfCycle(node);
    finishIfNoShell(node);
    node = graph.node(number);
    if (node != null && cycleStart != NO_CYCLE && node.codec.has(Trait.SEQUENCE) && !fillsInView(node)
        && (outOfTurn > 0 || !node.hasEarlyChildren)) {
      node.hasEarlyChildren = true;
      for (int each : node.references) {
        Node element = unfinished(each);
        if (element != null && (outOfTurn > 0 || !element.hasShell())) {
          complete(element);
          finishIfNoShell(element);
        }
      }
    }
  }

  /**
   * In a cycle, a holder normally gets the unfinished object. Some have none to give, as one that readResolve has yet
   * to make from its replacement, and so are finished now, before their turn.
   */
  private void finishIfNoShell(Node node) {
    if (node != null && node.state == State.VISITING && !node.hasShell()) {
      outOfTurn++;
      finish(node);
      outOfTurn--;
    }
  }

  /**
   * Sets the fields of an unfinished object that is about to be hashed or compared, as a key in a cycle is.
   *
   * <p>The JDK's tables are checked again once the cycle is finished, but a table that a hook builds cannot be. So for
   * a hook the key's other children are finished too, unless that would change an order of hooks that the JDK defines.
   */
  void prepareKey(int number, boolean isForHook) {
    Node key = unfinished(number);
    if (key == null || key.state == State.UNSEEN || !key.codec.has(Trait.KEY_BY_VALUE)) {
      return;
    }
    if (key.landFields != null) {
      key.landFields.run();
      key.landFields = null;
    } else if (!key.codec.has(Trait.HOOKED)) {
      fill(key);
    }
    for (int at = key.stackPosition; isForHook && at < stack.size() && mayFinishEarly(stack.get(at)); at++) {
      stack.get(at).hasEarlyChildren = true;
      completeChildren(stack.get(at));
    }
  }

  private boolean mayFinishEarly(Node node) {
    return node.codec.has(Trait.KEY_BY_VALUE) && !node.codec.has(Trait.HOOKED) && !node.codec.has(Trait.LANDS_LAST)
        && !node.hasEarlyChildren;
  }

  Object shellOf(int number) {
    if (graph.node(number) != null) {
      create(graph.node(number));
    }
    return graph.object(number);
  }

  boolean lacksObject(int number) {
    Node node = unfinished(number);
    return node != null && !node.hasShell();
  }

  Object take(int number, boolean takesReplacement) {
    prepare(number);
    if (lacksObject(number) && !(takesReplacement && graph.object(number) != null)) {
      throw unresolvable(graph.node(number));
    }
    return graph.object(number);
  }

  void supersede(int number, Object object) {
    Node node = graph.node(number);
    if (node != null && node.mayBeSuperseded && node.state == State.DONE) {
      graph.set(node, object);
    }
  }

  private boolean mayChange(Node node) {
    return node != null && (cycleStart != NO_CYCLE || node.lastExternal != 0);
  }

  void watch(Node node, Suspect suspect) {
    if (!mayChange(node)) {
      Suspects.require(suspect);
      return;
    }
    suspect.buildForNow();
    (cycleStart != NO_CYCLE ? repairs.atEndOfCycle : repairs.atEndOfWalk).add(node.number, suspect);
  }

  void afterAll(Node node, Runnable action) {
    if (node != null) {
      repairs.afterwards.add(action);
    } else {
      action.run();
    }
  }

  void afterPython(Node node, Runnable action) {
    // Only once the whole batch is parsed is it known which nodes lead to Python.
    if (node == null || node.state == State.RUNNING && !mayChange(node)) {
      action.run();
      return;
    }
    afterAll(node, () -> {
      if (node.lastExternal != 0) {
        repairs.afterPython.add(action);
      } else {
        action.run();
      }
    });
  }

  void afterContainers(Node node, Runnable action) {
    if (mayChange(node)) {
      repairs.afterwards.add(action);
    } else {
      action.run();
    }
  }

  /** The hook of {@code user} is about to look into a container. */
  void repair(int number, Node user) {
    repairs.beforeHook(number, user.stackPosition == cycleStart);
  }
}
