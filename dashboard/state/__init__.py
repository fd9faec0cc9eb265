"""What one browser tab holds: data, settings and results. No widgets."""
