"""Wrote version1.pkl.gz under release 0.1.0: JDK classes whose records have changed since."""

import gzip
from pathlib import Path

import jpype
from jpype import JClass as J

import cloudpickle_jx

jpype.startJVM(classpath=[])
kept = J("java.util.ArrayList")(["a", "b"])
root = J("javax.swing.tree.DefaultMutableTreeNode")("root")
root.add(J("javax.swing.tree.DefaultMutableTreeNode")("leaf"))
graph = {
    "kept": kept,
    "weak": J("java.lang.ref.WeakReference")(kept),
    "soft": J("java.lang.ref.SoftReference")(kept),
    "pattern": J("java.util.regex.Pattern").compile("a+", 2),
    "changes": J("java.beans.PropertyChangeSupport")("source"),
    "event": J("java.beans.PropertyChangeEvent")("source", "size", 1, 2),
    "record": J("java.util.logging.LogRecord")(J("java.util.logging.Level").INFO, "message"),
    "model": J("javax.swing.tree.DefaultTreeModel")(root),
    "order": J("java.util.Map").Entry.comparingByKey(),
    "iterator": kept.iterator(),
    "arc": J("java.awt.geom.Arc2D").Double(2),
    "byte order": J("java.nio.ByteOrder").BIG_ENDIAN,
}
Path(__file__).with_name("version1.pkl.gz").write_bytes(gzip.compress(cloudpickle_jx.dumps(graph), mtime=0))
