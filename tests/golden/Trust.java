import java.io.*;
import java.util.*;

/** The ways in which format version 3 stores plain superclasses, and keys that hash by identity. It must never change. */
@SuppressWarnings("serial")
public class Trust {
  static class Fund {
    int balance;
    Object keeper;
  }

  /** Its hooks leave the superclass alone, which therefore comes back. */
  static class Kept extends Fund implements Serializable {
    transient int year;

    private void writeObject(ObjectOutputStream out) throws IOException { out.writeInt(year); }

    private void readObject(ObjectInputStream in) throws IOException { year = in.readInt(); }
  }

  final Kept kept = new Kept();
  /** Its superclass holds what cannot be copied, and so is as the constructor makes it. */
  final Kept remade = new Kept();
  final Set<Fund> heirs = new HashSet<>();

  public Trust() {
    kept.balance = remade.balance = 5;
    kept.year = remade.year = 1900;
    remade.keeper = new Thread();
    for (int i = 0; i < 20; i++) {
      Fund heir = new Fund();
      heir.balance = i;
      heirs.add(heir);
    }
  }

  public String funds() { return kept.balance + " " + kept.year + " " + remade.balance + " " + remade.year; }

  public String order() { return Arrays.toString(heirs.stream().mapToInt(heir -> heir.balance).toArray()); }
}
