/** Reaches fields and classes, past Java's access checks. */
package cloudpicklejx.access;
