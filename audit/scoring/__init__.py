"""The arithmetic of evaluation: the rubric, blind pairs and statistics. No model, database or clock."""
