"""A map over pages that knows no model: workers, the journal, and what may be replaced."""
