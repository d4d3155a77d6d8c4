package count

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"sync/atomic"
)

// serviceSample keeps the same number of lines of each service, those with the
// least hashes: as many as the budget allows once smaller services are kept whole.
// That number only falls as lines come, so a line that was dropped is never wanted back.
type serviceSample struct {
	budget, each, held int
	services           map[string]*serviceLines
}

type serviceLines struct {
	name string
	// limit is the greatest hash that may still be kept.
	limit atomic.Uint64
	lines []line
	// total counts the lines that were dropped too.
	total int64
}

func (s *serviceSample) service(name string) *serviceLines {
	if s.services[name] == nil {
		s.services[name] = &serviceLines{name: name}
		s.services[name].limit.Store(math.MaxUint64)
	}
	return s.services[name]
}

func (s *serviceSample) add(service *serviceLines, l *line) {
	service.lines = append(service.lines, *l)
	if s.held++; s.held > max(s.budget, len(s.services))*3/2 {
		s.fit()
	}
}

func (s *serviceSample) merge(other *serviceSample) {
	s.each = min(s.each, other.each)
	for name, from := range other.services {
		service := s.service(name)
		service.lines, service.total = append(service.lines, from.lines...), service.total+from.total
		s.held += len(from.lines)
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
	s.each, s.held = min(s.each, PerService(sizes, s.budget)), 0
	for _, service := range s.services {
		if len(service.lines) > s.each {
			s.cut(service)
		}
		s.held += len(service.lines)
	}
}

func (s *serviceSample) cut(service *serviceLines) {
	hashes := make([]uint64, len(service.lines))
	for i := range service.lines {
		hashes[i] = service.lines[i].hash
	}
	limit := nth(hashes, s.each-1)
	service.limit.Store(limit)
	var tied []line
	kept := service.lines[:0]
	for i := range service.lines {
		if l := &service.lines[i]; l.hash < limit {
			kept = append(kept, *l)
		} else if l.hash == limit {
			tied = append(tied, *l)
		}
	}
	slices.SortFunc(tied, func(a, b line) int { return lineOrder(&a, &b) })
	service.lines = append(kept, tied[:s.each-len(kept)]...) //nolint:gocritic // kept is service.lines, compacted
	if cap(service.lines) > 4*s.each {
		service.lines = slices.Clone(service.lines)
	}
}

// nth gives the value that would stand at index n if values were sorted, and reorders them.
func nth(values []uint64, n int) uint64 {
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
func (s *serviceSample) result() ([]*line, map[string]float64) {
	s.fit()
	type timed struct {
		time int64
		line *line
	}
	all, shares := make([]timed, 0, s.held), map[string]float64{}
	for name, service := range s.services {
		for i := range service.lines {
			all = append(all, timed{service.lines[i].at.Time, &service.lines[i]})
		}
		if int64(len(service.lines)) < service.total {
			shares[name] = float64(len(service.lines)) / float64(service.total)
		}
	}
	slices.SortFunc(all, func(a, b timed) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return lineOrder(a.line, b.line)
	})
	lines := make([]*line, len(all))
	for i := range all {
		lines[i] = all[i].line
	}
	return lines, shares
}
