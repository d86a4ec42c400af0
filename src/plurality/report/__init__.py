"""Tables, verdicts, figures and the page, made from saved records alone."""
