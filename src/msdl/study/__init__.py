"""What the workflow's rules and scripts ask about a study. It builds no graph."""
