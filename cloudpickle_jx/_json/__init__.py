"""The JSON document format behind cloudpickle_jx.json. See docs/format.md."""
