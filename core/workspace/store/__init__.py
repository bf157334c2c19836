"""What a workspace keeps: its database, datasets, runs and labels."""
