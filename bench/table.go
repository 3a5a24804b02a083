package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A line is one target, and how thinkyeval stands against it. One whose peer was left out has no target.
type line struct {
	work, ours, other, ratio, target string
	met                              bool
}

func (l line) atLeast(value, target float64, unit string) line {
	l.ratio, l.target, l.met = fmt.Sprintf("%.2f%s", value, unit), fmt.Sprintf("at least %g%s", target, unit), value >= target
	return l
}

func (l line) atMost(value, target float64, unit string) line {
	l.ratio, l.target, l.met = fmt.Sprintf("%.2f%s", value, unit), fmt.Sprintf("at most %g%s", target, unit), value <= target
	return l
}

func (l line) cells() []string {
	verdict := "**missed**"
	switch {
	case l.target == "":
		verdict = "not judged"
	case l.met:
		verdict = "met"
	}
	return []string{l.work, l.ours, cmp.Or(l.other, "-"), cmp.Or(l.ratio, "-"), cmp.Or(l.target, "-"), verdict}
}

// table measures the rows and prints them. A row that cannot be measured is an
// error and costs no other row; a missed target is a finding, and no error.
func (b *bench) table(rows []row) error {
	if err := b.meetPeers(); err != nil {
		return err
	}
	cells := [][]string{{"Work", "thinkyeval", "Against", "Ratio", "Target", "Verdict"}}
	var errs []error
	for _, r := range rows {
		lines, err := r.measure()
		if err != nil {
			errs, lines = append(errs, fmt.Errorf("%s: %w", r.name, err)), []line{{work: r.name, ours: "could not be measured"}}
		}
		for _, l := range lines {
			cells = append(cells, l.cells())
		}
	}
	fmt.Printf("A request holds %d tools. Requests are counted at the mock, and go %d at a time unless a row says otherwise.\n", boundTools, fastConcurrency)
	printTable(cells)
	return errors.Join(errs...)
}

func printTable(rows [][]string) {
	fmt.Println()
	for i, cells := range rows {
		fmt.Printf("| %s |\n", strings.Join(cells, " | "))
		if i == 0 {
			fmt.Printf("|%s\n", strings.Repeat("---|", len(cells)))
		}
	}
}

func seconds(s float64) string {
	if s < 1 {
		return fmt.Sprintf("%.1f ms", s*1000)
	}
	return fmt.Sprintf("%.2f s", s)
}

func megabytes(mb float64) string { return fmt.Sprintf("%.0f MB", mb) }

func count(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}
