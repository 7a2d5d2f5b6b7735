"""The Code view: running users' programs in the sandbox, and the editor's reference data."""
