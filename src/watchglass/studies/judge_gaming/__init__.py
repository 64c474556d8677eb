"""Can a judge be gamed? The probe trains an agent against it, and the audit edits what logged agents wrote."""
