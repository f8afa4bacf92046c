"""The demo corpus. Its essays are model-written and model-labelled."""
