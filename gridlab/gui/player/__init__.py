"""A run as a web page that plays it. Python computes and draws every moment; the page only shows them."""
