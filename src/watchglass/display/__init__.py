"""What every result is shown with: blocks of text and tables, the terminal, and the style of figures."""
