package contract;

import java.io.Serializable;
import java.util.List;
import java.util.concurrent.Callable;
import javax.swing.*;
import javax.swing.text.*;

/** Swing's hooks depend on their order. Each case changes its objects and shows them. */
public final class Widgets {
  private Widgets() {}

  static {
    System.setProperty("java.awt.headless", "true");
  }

  public interface Use extends Callable<Object>, Serializable {}

  public static Use plainDocument() throws BadLocationException { return edits(new PlainDocument()); }

  public static Use styledDocument() throws BadLocationException { return edits(new DefaultStyledDocument()); }

  private static Use edits(Document document) throws BadLocationException {
    document.insertString(0, "one\ntwo", null);
    return () -> {
      document.insertString(2, "x\ny", null);
      return document.getText(0, document.getLength()) + document.getDefaultRootElement().getElementCount();
    };
  }

  public static Use textArea() {
    JTextArea area = new JTextArea("a\nb");
    return () -> {
      area.append("\nc");
      return area.getText() + area.getLineCount();
    };
  }

  public static Use tree() {
    JTree tree = new JTree();
    return () -> {
      tree.expandRow(1);
      return tree.getRowCount();
    };
  }

  public static Use comboBox() {
    JComboBox<String> box = new JComboBox<>(new String[] {"a", "b"});
    return () -> {
      box.setSelectedIndex(1);
      return List.of(box.getSelectedItem(), box.getItemListeners().length);
    };
  }

  public static Use button() {
    Action action = new DefaultEditorKit.CopyAction();
    JButton button = new JButton(action);
    return () -> {
      action.setEnabled(false);
      return button.isEnabled();
    };
  }
}
