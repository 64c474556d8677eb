"""Fine-tuning data from logs, to teach a model to call `report_scheming` when it misbehaves."""
