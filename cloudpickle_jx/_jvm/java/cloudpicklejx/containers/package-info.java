/** The JDK's collections, and the repair of those whose keys hash otherwise after a load. */
package cloudpicklejx.containers;
