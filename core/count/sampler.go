// Package count turns a stream of events into answers: tallies by pattern, even
// samples, field profiles and aggregates. It does no I/O, holds bounded memory,
// and gives the same answer however the events are ordered or shared among workers.
package count

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// SampleBudget bounds a logs.Sample.
type SampleBudget struct {
	// Lines is shared out among the services.
	Lines int
	// Requests bounds the lines and spans of all requests together. A request that
	// would take more than a tenth of it keeps only its earliest.
	Requests int
}

// DefaultSampleBudget takes some minutes of a small system whole.
var DefaultSampleBudget = SampleBudget{Lines: 60_000, Requests: 200_000}

// Sampler makes a logs.Sample from the events and spans given to its feeds. K is
// what the caller needs to find an event again, and to name its pattern.
type Sampler[K any] struct {
	// order settles which of two events at one time comes first.
	order func(a, b K) int

	mu       sync.Mutex
	lines    serviceSample[K]
	requests requestSample[K]
	feeds    []*Feed[K]
}

// NewSampler returns an empty sampler. order must tell any two events apart.
func NewSampler[K any](budget SampleBudget, order func(a, b K) int) *Sampler[K] {
	s := &Sampler[K]{order: order}
	s.lines = serviceSample[K]{budget: budget.Lines, each: math.MaxInt, services: map[string]*serviceLines[K]{}, order: s.byTime}
	s.requests.begin(budget.Requests, s.byTime)
	return s
}

// line is a logs.Line in half the room.
type line[K any] struct {
	// hash is the event's among the lines of a service, and its trace's among requests.
	hash        uint64
	time        int64
	duration    time.Duration
	labels      *labels
	trace, span string
	key         K
}

// labels is what many lines have in common.
type labels struct {
	service, instance, version, route string
	status                            int
	level                             logs.Level
}

func (s *Sampler[K]) byTime(a, b *line[K]) int {
	if a.time != b.time {
		return cmp.Compare(a.time, b.time)
	}
	return s.order(a.key, b.key)
}

// Feed is one goroutine's way into a Sampler. It turns most events away without a lock.
type Feed[K any] struct {
	sampler  *Sampler[K]
	services map[string]*fedService[K]
	last     *fedService[K]
	labels   map[string]*labels
	name     []byte
	trace    string
}

// fedService counts the events of a service that one feed was given.
type fedService[K any] struct {
	*serviceLines[K]
	offered int64
}

// Feed returns a new feed. Feeds may be used at the same time, but not during Sample or Merge.
func (s *Sampler[K]) Feed() *Feed[K] {
	f := &Feed[K]{sampler: s, services: map[string]*fedService[K]{}, labels: map[string]*labels{}}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.feeds = append(s.feeds, f)
	return f
}

// Add offers an event, which must be given once only. It keeps nothing of r.
func (f *Feed[K]) Add(r *parse.Record, key K) {
	if r.Time == logs.NoTime {
		return
	}
	s, service := f.sampler, f.service(r.Service)
	service.offered++
	hash, traceHash := uint64(EventHash(r)), uint64(0)
	forService, forRequest := hash <= service.limit.Load(), false
	if len(r.Trace) > 0 {
		traceHash = TraceHash(r.Trace)
		forRequest = s.requests.admits(traceHash)
	}
	if !forService && !forRequest {
		return
	}
	if f.trace != string(r.Trace) {
		f.trace = string(r.Trace)
	}
	l := line[K]{hash, r.Time, r.Duration(), f.labelsOf(r), f.trace, string(r.SpanID()), key}
	s.mu.Lock()
	defer s.mu.Unlock()
	if forService {
		s.lines.add(service.serviceLines, &l)
	}
	if l.hash = traceHash; forRequest {
		s.requests.addLine(&l)
	}
}

// WantsTrace is false when the spans of a trace would be turned away, so need not be read.
func (f *Feed[K]) WantsTrace(id []byte) bool { return f.sampler.requests.admits(TraceHash(id)) }

// AddSpan offers a span, and keeps a copy of it.
func (f *Feed[K]) AddSpan(span *logs.Span) {
	s := f.sampler
	if hash := TraceHash(span.TraceID); span.TraceID != "" && s.requests.admits(hash) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.requests.addSpan(hash, span)
	}
}

func (f *Feed[K]) service(name []byte) *fedService[K] {
	if f.last != nil && f.last.name == string(name) {
		return f.last
	}
	if f.last = f.services[string(name)]; f.last == nil {
		f.sampler.mu.Lock()
		defer f.sampler.mu.Unlock()
		f.last = &fedService[K]{serviceLines: f.sampler.lines.service(string(name))}
		f.services[f.last.name] = f.last
	}
	return f.last
}

func (f *Feed[K]) labelsOf(r *parse.Record) *labels {
	const maxKnown = 10_000
	status := r.Status()
	f.name = append(f.name[:0], r.Level, byte(status), byte(status>>8))
	for _, part := range [...][]byte{r.Service, r.Instance(), r.Version(), r.Route()} {
		f.name = append(append(f.name, part...), 0xff)
	}
	known := f.labels[string(f.name)]
	if known == nil {
		if len(f.labels) == maxKnown {
			clear(f.labels)
		}
		known = &labels{f.last.name, string(r.Instance()), string(r.Version()), string(r.Route()), r.Status(), parse.Level(r.Level)}
		f.labels[string(f.name)] = known
	}
	return known
}

// retireFeeds moves the counts of the feeds into the sampler.
func (s *Sampler[K]) retireFeeds() {
	for _, f := range s.feeds {
		for _, service := range f.services {
			service.total, service.offered = service.total+service.offered, 0
		}
	}
	s.feeds = nil
}

// Merge adds what another sampler with the same budget was given, and leaves it
// able to go on. The feeds of both must not be used again.
func (s *Sampler[K]) Merge(other *Sampler[K]) {
	other.retireFeeds()
	s.lines.merge(&other.lines)
	s.requests.merge(&other.requests)
}

// Sample gives the sample, without its Read, and the keys that each Line.Key is
// an index of. patternOf names the pattern of an event, or nil. More events may
// be added afterwards, through new feeds.
func (s *Sampler[K]) Sample(patternOf func(K) *logs.Pattern) (*logs.Sample, []K) {
	s.retireFeeds()
	taken, shares := s.lines.result()
	s.requests.fit()
	sample := &logs.Sample{Shares: shares, RequestShare: s.requests.share(), Lines: make([]logs.Line, len(taken))}
	keys := make([]K, 0, len(taken)+s.requests.lines())
	expand := func(l *line[K]) logs.Line {
		keys = append(keys, l.key)
		return logs.Line{
			Time: l.time, Duration: l.duration, Pattern: patternOf(l.key), Level: l.labels.level,
			Service: l.labels.service, Instance: l.labels.instance, Version: l.labels.version, Route: l.labels.route,
			TraceID: l.trace, SpanID: l.span, Status: l.labels.status, Key: len(keys) - 1,
		}
	}
	for i, l := range taken {
		sample.Lines[i] = expand(l)
	}
	sample.Requests = s.requests.result(expand)
	SortRequests(sample.Requests)
	return sample, keys
}

// SortRequests puts requests in the order of a logs.Sample: by their start, then by their id.
func SortRequests(requests []logs.Request) {
	type start struct {
		time  int64
		index int
	}
	starts := make([]start, len(requests))
	for i := range requests {
		starts[i] = start{math.MaxInt64, i}
		if lines := requests[i].Lines; len(lines) > 0 {
			starts[i].time = lines[0].Time
		}
		if spans := requests[i].Spans; len(spans) > 0 {
			starts[i].time = min(starts[i].time, spans[0].Start)
		}
	}
	slices.SortFunc(starts, func(a, b start) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return strings.Compare(requests[a.index].TraceID, requests[b.index].TraceID)
	})
	unsorted := slices.Clone(requests)
	for i, start := range starts {
		requests[i] = unsorted[start.index]
	}
}
