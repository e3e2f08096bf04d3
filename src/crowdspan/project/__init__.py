"""A campaign's store and its rules: who may answer what, what counts, and what it costs. No HTTP lives here."""
