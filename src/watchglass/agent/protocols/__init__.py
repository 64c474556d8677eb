"""Live protocols, which act on a flagged turn before it is carried out."""
