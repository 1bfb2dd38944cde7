package nim;

import java.util.ArrayList;
import java.util.List;

/** Players take turns to take stones from one heap, and whoever takes the last wins. It has no clone and no undo. */
public class Nim {
  /** Moves are compared by identity, so every copy of a game has to keep the very same rules. */
  public static class Rules {
    private final List<Move> moves = new ArrayList<>();

    public Rules(int heaps, int mostStones) {
      for (int heap = 0; heap < heaps; heap++) {
        for (int stones = 1; stones <= mostStones; stones++) {
          moves.add(new Move(heap, stones));
        }
      }
    }
  }

  public static class Move {
    private final int heap;
    private final int stones;

    Move(int heap, int stones) {
      this.heap = heap;
      this.stones = stones;
    }

    @Override
    public String toString() {
      return "take " + stones + " from heap " + heap;
    }
  }

  private final Rules rules;
  private final int[] heaps;

  public Nim(Rules rules, int[] heaps) {
    this.rules = rules;
    this.heaps = heaps.clone();
  }

  public List<Move> legalMoves() {
    List<Move> legal = new ArrayList<>(rules.moves);
    legal.removeIf(move -> move.stones > heaps[move.heap]);
    return legal;
  }

  public void play(Move move) {
    if (!legalMoves().contains(move)) {
      throw new IllegalArgumentException("this game has no such move: " + move);
    }
    heaps[move.heap] -= move.stones;
  }
}
