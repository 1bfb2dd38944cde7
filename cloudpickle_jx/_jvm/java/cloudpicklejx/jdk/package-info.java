/** The JDK's other classes: which are copied, which go by name, and which are refused. */
package cloudpicklejx.jdk;
