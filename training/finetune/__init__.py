"""Fine-tuning a small encoder on labelled rows."""
