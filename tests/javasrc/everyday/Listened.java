package everyday;

import java.awt.event.*;
import java.beans.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.logging.*;
import javax.swing.*;
import javax.swing.event.*;
import javax.swing.tree.*;

/** Cases as in {@link Lambdas}: JDK classes whose own hooks drop whatever is not Serializable. */
public final class Listened {
  private Listened() {}

  static final class Note {
    int count;
    @Override public String toString() { return "note " + count; }
  }

  public static Callable<Object> propertyListeners() {
    Note note = new Note();
    PropertyChangeSupport changes = new SwingPropertyChangeSupport(note);
    VetoableChangeSupport vetoes = new VetoableChangeSupport(note);
    changes.addPropertyChangeListener(event -> ((Note) event.getSource()).count++);
    changes.addPropertyChangeListener("size", event -> note.count += 10);
    vetoes.addVetoableChangeListener("size", event -> note.count += 100);
    return () -> {
      changes.firePropertyChange("size", 1, 2);
      vetoes.fireVetoableChange("size", 1, 2);
      return note;
    };
  }

  public static Callable<Object> trees() {
    Note note = new Note();
    DefaultMutableTreeNode root = new DefaultMutableTreeNode(note);
    DefaultMutableTreeNode leaf = new DefaultMutableTreeNode(new Note());
    root.add(leaf);
    DefaultTreeModel model = new DefaultTreeModel(root);
    TreeSelectionModel selection = new DefaultTreeSelectionModel();
    selection.addTreeSelectionListener(event -> note.count++);
    return () -> {
      selection.setSelectionPath(new TreePath(leaf.getPath()));
      return List.of(model.getRoot(), selection.getSelectionPath());
    };
  }

  public static Callable<Object> modelsAndActions() {
    Note note = new Note();
    BoundedRangeModel range = new DefaultBoundedRangeModel();
    range.addChangeListener(event -> note.count++);
    Action action = new AbstractAction("go") {
      private static final long serialVersionUID = 1L;
      @Override public void actionPerformed(ActionEvent event) {}
    };
    action.putValue("note", note);
    action.addPropertyChangeListener(event -> note.count += 10);
    return () -> {
      range.setValue(range.getValue() + 1);
      action.setEnabled(!action.isEnabled());
      return action.getValue("note");
    };
  }

  public static Callable<Object> eventsAndLogRecords() {
    Note note = new Note();
    EventObject event = new PropertyChangeEvent(note, "count", 0, 1);
    LogRecord record = new LogRecord(Level.INFO, "{0}");
    record.setParameters(new Object[] {note});
    return () -> List.of(event.getSource() == note, record.getParameters()[0] == note, record.getLevel() == Level.INFO);
  }
}
