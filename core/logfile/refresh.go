package logfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/logfile/input"
	"github.com/searchops-dev/searchops/core/logs"
)

// keptCensus is the state of a census, and how far it read each file.
type keptCensus struct {
	// request is kept so that no other template takes the address of one in key.
	request logs.CensusRequest
	key     string
	state   *count.Counted
	files   []*input.File
	formats []*format
	lengths []int64
}

// errEventGrew says that the last event that was counted has gone on since, as a stack trace can.
var errEventGrew = errors.New("an event has grown since it was counted")

// census goes on from the last one with the same request, so that a refresh reads only the new lines.
func (s *snapshot) census(ctx context.Context, request logs.CensusRequest) (census *logs.Census, err error) {
	if !s.options.Impatient {
		return s.engine().Census(ctx, request)
	}
	now := &keptCensus{request: request, key: keyOf(request)}
	earlier := s.memory.takeCensus(now.key)
	goesOn := earlier != nil && s.continues(ctx, earlier)
	if goesOn {
		census, now.state, err = s.engine().Recount(ctx, request, earlier.state, added{s, earlier.lengths})
	}
	if !goesOn || errors.Is(err, errEventGrew) {
		census, now.state, err = s.engine().Recount(ctx, request, nil, s)
	}
	if err != nil || now.state == nil {
		return census, err
	}
	for _, pt := range s.parts {
		length := int64(0)
		if len(pt.chunks) > 0 {
			if length, _, err = pt.Length(ctx, 0); err != nil {
				return nil, err
			}
		}
		now.files, now.formats, now.lengths = append(now.files, pt.File), append(now.formats, pt.format), append(now.lengths, length)
	}
	s.memory.keepCensus(now)
	return census, nil
}

func keyOf(request logs.CensusRequest) string {
	baseline := cmp.Or(request.Baseline, &logs.Range{})
	request.Baseline = nil
	return fmt.Sprintf("%#v %#v", request, *baseline)
}

// continues reports whether the snapshot begins with the files of a census, no shorter and read in the same way.
func (s *snapshot) continues(ctx context.Context, earlier *keptCensus) bool {
	if len(s.parts) < len(earlier.files) {
		return false
	}
	parser := s.newParser()
	for i, pt := range s.parts[:len(earlier.files)] {
		if pt.File != earlier.files[i] {
			return false
		} else if earlier.lengths[i] == 0 {
			continue
		}
		length, _, err := pt.Length(ctx, earlier.lengths[i])
		if err != nil || length < earlier.lengths[i] || s.prepare(ctx, parser, pt) != nil || pt.format != earlier.formats[i] {
			return false
		}
	}
	return true
}

// added is the events of a snapshot past an offset in each of its first parts.
type added struct {
	*snapshot
	after []int64
}

func (a added) Scan(ctx context.Context, newestFirst bool, newConsumer func() count.Consumer) error {
	return a.scanAfter(ctx, a.after, newestFirst, newConsumer)
}

func (m *memory) takeCensus(key string) (taken *keptCensus) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if at := slices.IndexFunc(m.censuses, func(kept *keptCensus) bool { return kept.key == key }); at >= 0 {
		taken = m.censuses[at]
		m.censuses = slices.Delete(m.censuses, at, at+1)
	}
	return taken
}

func (m *memory) keepCensus(kept *keptCensus) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.censuses = append(m.censuses, kept)
	m.censuses = slices.Delete(m.censuses, 0, max(0, len(m.censuses)-censusesKept))
}
