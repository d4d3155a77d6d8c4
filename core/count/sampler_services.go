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
	service.lines = push(service.lines, l)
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
	var limit uint32
	service.lines, limit = leastByHash(service.lines, s.each, func(l *line) *Ref { return &l.at })
	if service.limit.Store(limit); cap(service.lines) > 8*s.each {
		service.lines = slices.Clone(service.lines)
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
	slices.SortFunc(all, lineOrder)
	return all, shares
}
