"""Static models and sentence encoders: reading, changing and writing their folders."""
