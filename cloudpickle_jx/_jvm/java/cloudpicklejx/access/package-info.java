/** Reaches fields, classes and native memory, past Java's access checks. */
package cloudpicklejx.access;
