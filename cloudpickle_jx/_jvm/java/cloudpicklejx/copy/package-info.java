/** Copies that never leave this JVM. */
package cloudpicklejx.copy;
