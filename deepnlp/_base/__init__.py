"""What everything rests on: errors, options, the estimator, saving and loading, progress."""
