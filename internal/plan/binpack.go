package plan

import "slices"

// binPack puts items, given by their sizes, into few bins of one room, and
// returns each bin's items by index, in order. An item larger than the room has a bin to itself.
//
// Each bin starts with the earliest item left, so that the most alike rivals
// meet first, and is then filled as full as the sizes left allow, large ones first.
func binPack(sizes []int, room int) [][]int {
	room = max(room, 0)
	waiting := make([][]int, room+1) // by size, earliest first
	for item, size := range sizes {
		if size <= room {
			waiting[size] = append(waiting[size], item)
		}
	}
	placed := make([]bool, len(sizes))
	var bins [][]int
	for first, size := range sizes {
		switch {
		case placed[first]:
			continue
		case size > room:
			bins = append(bins, []int{first})
			continue
		}
		waiting[size] = waiting[size][1:]
		take := make([]int, room+1)
		take[0] = len(waiting[0])
		for target := room - size; !fill(waiting, take, target, target); {
			target--
		}
		bin := []int{first}
		for size, n := range take {
			bin, waiting[size] = append(bin, waiting[size][:n]...), waiting[size][n:]
		}
		for _, item := range bin {
			placed[item] = true
		}
		slices.Sort(bin)
		bins = append(bins, bin)
	}
	return bins
}

// fill looks for waiting items no larger than largest that add up to target
// exactly, and sets take to how many of each size. The room is under 20, which keeps the search small.
func fill(waiting [][]int, take []int, target, largest int) bool {
	if target == 0 || largest == 0 {
		return target == 0
	}
	for n := min(len(waiting[largest]), target/largest); n >= 0; n-- {
		if fill(waiting, take, target-n*largest, largest-1) {
			take[largest] = n
			return true
		}
	}
	return false
}
