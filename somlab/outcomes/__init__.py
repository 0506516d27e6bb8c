"""Who has an outcome such as churn, and whom to act on. It takes a placement or a partition, never a study."""
