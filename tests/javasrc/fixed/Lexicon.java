package fixed;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A singleton whose hook rebuilds its index. */
public final class Lexicon implements Serializable {
  private static final long serialVersionUID = 1L;
  public static final Lexicon INSTANCE = new Lexicon();

  private final ArrayList<String> words = new ArrayList<>();
  public transient Map<String, Integer> positions = new HashMap<>();
  public transient int letters;
  public transient Object lock = new Object();

  private Lexicon() {
    add("the");
  }

  public void add(String word) {
    positions.put(word, words.size());
    words.add(word);
    letters += word.length();
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    positions = new HashMap<>();
    words.forEach(word -> positions.put(word, positions.size()));
    words.forEach(word -> letters += word.length());
  }

  /** One with no such hook. */
  public static final class Unindexed implements Serializable {
    private static final long serialVersionUID = 1L;
    public static final Unindexed INSTANCE = new Unindexed();

    public transient List<String> recent = new ArrayList<>();
    public transient String unset;

    private Unindexed() {}
  }
}
