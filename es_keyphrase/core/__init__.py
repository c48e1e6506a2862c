"""What every layer uses: errors, limits, options, JSON, kernels and arrays."""
