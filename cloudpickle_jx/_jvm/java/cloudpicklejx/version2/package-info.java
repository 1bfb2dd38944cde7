/** Reads what only format versions 1 and 2 wrote. It is loaded by name, when such a stream is met. */
package cloudpicklejx.version2;
