//go:build !unix

package main

import (
	"math"
	"os"
)

// peakBytes is unknown without rusage, so a measurement fails here.
func peakBytes(*os.ProcessState) float64 { return math.NaN() }
