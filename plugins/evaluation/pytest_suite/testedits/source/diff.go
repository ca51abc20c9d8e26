package source

// Hunk says that Old, a run of one list, gave way to New in the other. Either may be empty.
type Hunk struct{ Old, New Range }

// Range is the indexes from Start up to End.
type Range struct{ Start, End int }

// Of returns the items in a range.
func Of[T any](items []T, r Range) []T { return items[r.Start:r.End] }

// Diff keeps the longest common run, and then does the same on each side of it. A shortest
// diff would rather pair the lines that any two tests share. In a list longer than
// long, the most frequent items start no run, which keeps the search fast.
func Diff[T comparable](c *Change, old, now []T, long int) (hunks []Hunk) {
	places := map[T][]int{}
	for j, item := range now {
		places[item] = append(places[item], j)
	}
	for item, at := range places {
		if len(now) > long && len(at) > len(now)/100+1 {
			delete(places, item)
		}
	}
	for stack := []Hunk{{Range{0, len(old)}, Range{0, len(now)}}}; len(stack) > 0; {
		h := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		i, j, size := longestRun(c, old, places, h)
		for i > h.Old.Start && j > h.New.Start && old[i-1] == now[j-1] {
			i, j, size = i-1, j-1, size+1
		}
		for i+size < h.Old.End && j+size < h.New.End && old[i+size] == now[j+size] {
			size++
		}
		if size > 0 {
			stack = append(stack, Hunk{Range{i + size, h.Old.End}, Range{j + size, h.New.End}},
				Hunk{Range{h.Old.Start, i}, Range{h.New.Start, j}})
		} else if h.Old.Start < h.Old.End || h.New.Start < h.New.End {
			hunks = append(hunks, h)
		}
	}
	return hunks
}

// longestRun returns where it starts in each list, and its size. Of equal ones it takes the first.
func longestRun[T comparable](c *Change, old []T, places map[T][]int, h Hunk) (startOld, startNew, size int) {
	startOld, startNew = h.Old.Start, h.New.Start
	var above map[int]int
	for i := h.Old.Start; i < h.Old.End; i++ {
		c.Checkpoint()
		row := map[int]int{}
		for _, j := range places[old[i]] {
			if j < h.New.Start || j >= h.New.End {
				continue
			}
			row[j] = above[j-1] + 1
			if row[j] > size {
				startOld, startNew, size = i-row[j]+1, j-row[j]+1, row[j]
			}
		}
		above = row
	}
	return startOld, startNew, size
}
