"""The baselines that reviewers expect."""
