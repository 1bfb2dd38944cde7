package cloudpicklejx.read;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.containers.Suspect;
import cloudpicklejx.containers.Suspects;
import cloudpicklejx.io.Graph;
import cloudpicklejx.io.IntList;
import cloudpicklejx.io.ObjectList;
import cloudpicklejx.write.GraphWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Puts objects together in an order that their code can rely on.
 *
 * <p>All shells are made and linked first. Then a depth-first walk, on a stack of its own,
 * finishes each object after what it refers to. Containers that are finished inside a cycle are
 * checked again when the walk leaves that cycle.
 */
public final class Assembler {
  private static final byte UNSEEN = 0;
  private static final byte VISITING = 1;
  private static final byte RUNNING = 2;
  private static final byte DONE = 3;
  private static final int NO_CYCLE = Integer.MAX_VALUE;

  private final GraphReader reader;
  private final ObjectList objects = new ObjectList();
  private byte[] states = {DONE};

  private final IntList stack = new IntList();
  private final IntList nextEdges = new IntList();
  private final IntList stackPositions = new IntList();
  /** The lowest stack position that a reference has led back to. */
  private int cycleStart = NO_CYCLE;
  private int hookDepth;

  /** Nodes whose object may be replaced when they finish, and the fields that wait for that. */
  private final BitSet resolving = new BitSet();
  private final Map<Integer, List<Link>> links = new HashMap<>();
  /** Unresolved nodes whose shell went to code that keeps it. */
  private final BitSet givenOut = new BitSet();

  private final Waiting waiting = new Waiting();
  private final Suspects inCycle = new Suspects();
  private final Suspects onPython = new Suspects();
  private final Suspects atEnd = new Suspects();
  public final Validations validations = new Validations();

  public Assembler(GraphReader reader) {
    this.reader = reader;
  }

  public void setString(int node, String text) {
    objects.set(node, text);
  }

  public void assemble(int from, int to) {
    if (states.length < to) {
      states = Arrays.copyOf(states, Math.max(to, IntList.grown(states.length)));
    }
    RecordReader cursor = new RecordReader(reader);
    IntList externals = new IntList();
    boolean runsCode = false;
    int node = from;
    try {
      for (; node < to; node++) {
        if (reader.isString(node)) {
          states[node] = DONE;
          continue;
        }
        Codec codec = reader.codec(node);
        objects.set(node, codec.create(reader.seek(cursor, node)));
        runsCode |= codec.needsFinish();
        if (codec.resolves()) {
          resolving.set(node);
        }
        if (codec == ExternalCodec.INSTANCE) {
          externals.add(node);
        }
      }
      for (node = from; node < to; node++) {
        if (states[node] != DONE) {
          reader.codec(node).fill(objects.get(node), reader.seek(cursor, node));
        }
      }
    } catch (Throwable e) {
      throw LoadFailure.during(reader.codec(node).name, e);
    }
    waiting.add(reader.graph, from, to, externals);
    if (!runsCode && !hasExternals()) {
      Arrays.fill(states, from, to, DONE);
      return;
    }
    for (node = from; node < to; node++) {
      if (!waiting.mustWait(node)) {
        complete(node);
      }
    }
    endBatch();
  }

  public boolean hasExternals() {
    return !waiting.isEmpty();
  }

  public Object peek(int node) {
    if (isUnresolved(node)) {
      givenOut.set(node);
    }
    return objects.get(node);
  }

  public void supply(int node, Object object) {
    // Pickle writes an object twice where a cycle leads back into its arguments; the first counts.
    if (states[node] != DONE) {
      resolve(node, object);
    }
  }

  public void release(int end) {
    finishAll(waiting.release(end));
  }

  public void finishAll(int... nodes) {
    for (int node : nodes) {
      complete(node);
    }
    endBatch();
  }

  private void endBatch() {
    onPython.settle(atEnd);
    validations.run();
  }

  public void settle() {
    atEnd.settle(null);
  }

  private void complete(int root) {
    if (states[root] != UNSEEN) {
      return;
    }
    Graph graph = reader.graph;
    int floor = stack.size();
    push(root);
    while (stack.size() > floor) {
      int top = stack.size() - 1;
      int node = stack.get(top);
      int edge = nextEdges.get(top);
      if (edge < graph.endEdge(node)) {
        nextEdges.set(top, edge + 1);
        int child = graph.target(edge);
        if (states[child] == UNSEEN) {
          push(child);
        } else {
          noteIfCycle(child);
        }
        continue;
      }
      if (states[node] == VISITING) {
        finish(node);
      }
      stack.pop();
      nextEdges.pop();
      if (top == cycleStart) {
        cycleStart = NO_CYCLE;
        settleCycle();
      }
    }
  }

  private void settleCycle() {
    // Keys may also hash on Python objects, which can finish later still.
    inCycle.settle(hasExternals() ? onPython : null);
  }

  private void push(int node) {
    // An application's readObject asks for its children itself, while there is stack to spare.
    boolean leads =
        reader.codec(node).leadsChildren() && hookDepth < GraphWriter.HOOK_DEPTH && !reader.standsIn(node);
    states[node] = VISITING;
    stackPositions.set(node, stack.size());
    stack.add(node);
    nextEdges.add(leads ? reader.graph.endEdge(node) : reader.graph.firstEdge(node));
  }

  private void noteIfCycle(int node) {
    if (states[node] != DONE) {
      cycleStart = Math.min(cycleStart, stackPositions.get(node));
    }
  }

  private void finish(int node) {
    Codec codec = reader.codec(node);
    if (!codec.needsFinish()) {
      states[node] = DONE;
      return;
    }
    states[node] = RUNNING;
    hookDepth++;
    try {
      resolve(node, codec.finish(objects.get(node), reader.seek(new RecordReader(reader), node)));
    } catch (Throwable e) {
      throw LoadFailure.during(codec.name, e);
    } finally {
      hookDepth--;
    }
  }

  private void resolve(int node, Object object) {
    if (object != objects.get(node) && givenOut.get(node)) {
      throw unresolvable(node);
    }
    objects.set(node, object);
    states[node] = DONE;
    if (resolving.get(node)) {
      for (Link link : links.getOrDefault(node, List.of())) {
        link.set(object);
      }
      links.remove(node);
    }
  }

  private LoadFailure unresolvable(int node) {
    return new LoadFailure(
        "a " + reader.codec(node).name + " is replaced on load (readResolve), but a cycle needs it"
            + " before its replacement exists");
  }

  /** Points a field, or an array element if the slot is null, at a node's object. */
  public void link(int node, Object holder, InstanceField slot, int index) {
    if (!isUnresolved(node)) {
      Link.set(holder, slot, index, objects.get(node));
      return;
    }
    Link link = new Link(holder, slot, index);
    links.computeIfAbsent(node, key -> new ArrayList<>(2)).add(link);
    if (hasShell(node) && link.accepts(objects.get(node))) {
      link.set(objects.get(node));
    }
  }

  private boolean isUnresolved(int node) {
    return resolving.get(node) && states[node] != DONE;
  }

  private boolean hasShell(int node) {
    return !reader.standsIn(node) && !reader.codec(node).isBuiltLate();
  }

  public void completeChildren(int node) {
    for (int edge = reader.graph.firstEdge(node); edge < reader.graph.endEdge(node); edge++) {
      int child = reader.graph.target(edge);
      complete(child);
      noteIfCycle(child);
    }
  }

  public void prepare(int node) {
    complete(node);
    noteIfCycle(node);
    hurry(node);
    if (node != 0 && !links.isEmpty() && reader.codec(node).isSequence()) {
      for (int edge = reader.graph.firstEdge(node); edge < reader.graph.endEdge(node); edge++) {
        int element = reader.graph.target(edge);
        complete(element);
        hurry(element);
      }
    }
  }

  /** A node with no shell cannot wait for the walk to come back to it. */
  private void hurry(int node) {
    if (states[node] == VISITING && !hasShell(node)) {
      finish(node);
    }
  }

  /**
   * A hook may compare what it reads, or put it into a table of its own that cannot be checked
   * later. So a key that the walk is still inside has its other parts finished first.
   */
  public void ripen(int node) {
    if (states[node] == VISITING && hookDepth < GraphWriter.HOOK_DEPTH) {
      for (int at = stackPositions.get(node); at < stack.size() && reader.codec(stack.get(at)).isKeyByValue(); at++) {
        completeChildren(stack.get(at));
      }
    }
  }

  public Object take(int node) {
    prepare(node);
    if (isUnresolved(node) && !hasShell(node)) {
      throw unresolvable(node);
    }
    return peek(node);
  }

  /** Builds a container, and remembers to check it if its keys may still change. */
  public void watch(int node, Suspect suspect) {
    boolean cyclic = cycleStart != NO_CYCLE;
    if (!cyclic && !waiting.leadsToExternal(node)) {
      Suspects.require(suspect);
      return;
    }
    if (!suspect.built) {
      suspect.repair();
    }
    (cyclic ? inCycle : onPython).add(node, suspect);
  }

  /** Gives a container another try before the hook of {@code user} looks into it. */
  public void repair(int node, int user) {
    Suspect suspect = inCycle.get(node);
    if (suspect != null && (!suspect.built || stackPositions.get(user) == cycleStart)) {
      suspect.repair();
    }
  }
}
