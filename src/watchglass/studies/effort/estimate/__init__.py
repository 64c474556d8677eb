"""The effort model's parameters from evidence: logs of the experiment, any tool-using transcripts, and judges."""
