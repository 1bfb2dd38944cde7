/** Runs the recipes of {@code _jvm/recipes}, which name the objects that a library's factory keeps. */
package cloudpicklejx.recipes;
