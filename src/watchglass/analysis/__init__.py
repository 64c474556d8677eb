"""What the run table says: the comparison of detectors, the concealment game, and the cases behind them."""
