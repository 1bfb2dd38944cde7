/** Reads what only format version 1 wrote. It is loaded by name, when such a stream is met. */
package cloudpicklejx.version1;
