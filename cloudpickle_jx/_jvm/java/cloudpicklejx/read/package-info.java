/** Parses records and puts their objects together. */
package cloudpicklejx.read;
