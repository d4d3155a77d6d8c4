package count

import (
	"math"
	"slices"
	"sort"
	"sync/atomic"
)

// serviceSample keeps the same number of lines of each service, those with the
// least hashes: as many as the budget allows once smaller services are kept whole.
// That number only falls as lines come, so a line that was dropped is never wanted back.
type serviceSample struct {
	room       room
	each, held int
	services   map[string]*serviceLines
}

type serviceLines struct {
	name string
	// limit is the greatest hash that may still be kept.
	limit atomic.Uint32
	lines []line
	// total counts the lines that were dropped too.
	total int64
}

func (s *serviceSample) service(name string) *serviceLines {
	if s.services[name] == nil {
		s.services[name] = &serviceLines{name: name}
		s.services[name].limit.Store(math.MaxUint32)
	}
	return s.services[name]
}

func (s *serviceSample) add(service *serviceLines, l line) {
	service.lines = append(service.lines, l)
	if s.held++; s.held > s.room.now+max(s.room.sampled, 2*len(s.services)) {
		s.fit()
	}
}

// PerService shares a budget out among services of these sizes: each keeps all it has
// or the number returned, whichever is less. That number is at least 1.
func PerService(sizes []int, budget int) int {
	return max(1, sort.Search(budget, func(each int) bool {
		held := 0
		for _, size := range sizes {
			held += min(size, each+1)
		}
		return held > budget
	}))
}

// fit drops the lines that exceed the budget.
func (s *serviceSample) fit() {
	sizes := make([]int, 0, len(s.services))
	for _, service := range s.services {
		sizes = append(sizes, len(service.lines))
	}
	s.room.allowFor(s.held)
	s.each, s.held = min(s.each, PerService(sizes, s.room.now)), 0
	for _, service := range s.services {
		if len(service.lines) > s.each {
			s.cut(service)
		}
		s.held += len(service.lines)
	}
}

func (s *serviceSample) cut(service *serviceLines) {
	hashes := make([]uint32, len(service.lines))
	for i := range service.lines {
		hashes[i] = service.lines[i].at.hash
	}
	limit := nth(hashes, s.each-1)
	service.limit.Store(limit)
	var tied []line
	kept := service.lines[:0]
	for i := range service.lines {
		if l := &service.lines[i]; l.at.hash < limit {
			kept = append(kept, *l)
		} else if l.at.hash == limit {
			tied = append(tied, *l)
		}
	}
	slices.SortFunc(tied, lineOrder)
	service.lines = append(kept, tied[:s.each-len(kept)]...) //nolint:gocritic // kept is service.lines, compacted
	if cap(service.lines) > 4*s.each {
		service.lines = slices.Clone(service.lines)
	}
}

// nth gives the value that would stand at index n if values were sorted, and reorders them.
func nth(values []uint32, n int) uint32 {
	for {
		pivot, less, more := values[len(values)/2], 0, len(values)
		for i := 0; i < more; {
			switch value := values[i]; {
			case value < pivot:
				values[i], values[less] = values[less], value
				i, less = i+1, less+1
			case value > pivot:
				more--
				values[i], values[more] = values[more], value
			default:
				i++
			}
		}
		switch {
		case n < less:
			values = values[:less]
		case n >= more:
			values, n = values[more:], n-more
		default:
			return pivot
		}
	}
}

// result gives the lines in time order, and the share of each service that was not kept whole.
func (s *serviceSample) result() ([]line, map[string]float64) {
	s.fit()
	all, shares := make([]line, 0, s.held), map[string]float64{}
	for name, service := range s.services {
		if all = append(all, service.lines...); int64(len(service.lines)) < service.total {
			shares[name] = float64(len(service.lines)) / float64(service.total)
		}
	}
	return sortedByTime(all, func(l line) int64 { return l.at.Time }, lineOrder), shares
}
