"""What both products stand on: results, the rule for verdicts, statistics and safe output."""
