"""How much of a detector's score can be bought with words."""
