"""Taking a shop's data elsewhere: its database into PostgreSQL, its files to S3 and back."""
