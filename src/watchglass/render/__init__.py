"""One kind of document, shown in a terminal, on a page or as files. It knows no kind of result."""
