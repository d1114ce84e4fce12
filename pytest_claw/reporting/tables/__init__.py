"""The figures, written for people: for a terminal, or as Markdown, LaTeX or CSV."""
