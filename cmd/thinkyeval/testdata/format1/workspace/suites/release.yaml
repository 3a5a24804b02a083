min_samples: 2
