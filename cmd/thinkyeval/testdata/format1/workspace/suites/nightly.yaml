max_samples: 10
