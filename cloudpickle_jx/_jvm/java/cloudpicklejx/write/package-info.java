/** Walks the Java objects of one dump and turns them into records. */
package cloudpicklejx.write;
