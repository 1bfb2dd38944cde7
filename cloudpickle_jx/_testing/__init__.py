"""What `cloudpickle_jx.testing` exports. Hypothesis is imported only by the functions that need it."""
