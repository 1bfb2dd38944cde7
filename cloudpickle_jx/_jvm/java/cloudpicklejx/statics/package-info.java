/** Constants, singletons and static state. */
package cloudpicklejx.statics;
