"""The comparison of detectors, and its views."""
