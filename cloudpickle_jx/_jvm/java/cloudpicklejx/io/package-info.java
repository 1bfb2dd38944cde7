/** Bytes, native memory, and the lists and indexes that hold a graph without boxing. */
package cloudpicklejx.io;
