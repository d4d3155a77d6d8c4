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

// Sampler makes a logs.Sample from the events and spans given to its feeds.
type Sampler struct {
	mu       sync.Mutex
	lines    serviceSample
	requests requestSample
	feeds    []*Feed
}

// NewSampler returns an empty sampler.
func NewSampler(budget SampleBudget) *Sampler {
	s := &Sampler{lines: serviceSample{budget: budget.Lines, each: math.MaxInt, services: map[string]*serviceLines{}}}
	s.requests.budget = budget.Requests
	s.requests.open.Store(bandCount)
	return s
}

// line is a logs.Line in less room.
type line struct {
	// hash is the event's among the lines of a service, and its trace's among requests.
	hash        uint64
	at          Ref
	duration    time.Duration
	labels      *labels
	trace, span string
	tag         uint32
}

func lineOrder(a, b *line) int { return byTime(a.at, b.at) }

// labels is what many lines have in common.
type labels struct {
	service, instance, version, route string
	status                            int
	level                             logs.Level
}

// Feed is one goroutine's way into a Sampler. It turns most events away without a lock.
type Feed struct {
	sampler  *Sampler
	services map[string]*fedService
	last     *fedService
	labels   map[string]*labels
	name     []byte
	trace    string
}

// fedService counts the events of a service that one feed was given.
type fedService struct {
	*serviceLines
	offered int64
}

// Feed returns a new feed. Feeds may be used at the same time, but not during Sample or Merge.
func (s *Sampler) Feed() *Feed {
	f := &Feed{sampler: s, services: map[string]*fedService{}, labels: map[string]*labels{}}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.feeds = append(s.feeds, f)
	return f
}

// Add offers an event, which must be given once only. tag is the caller's name for its pattern.
func (f *Feed) Add(r *parse.Record, at Ref, tag uint32) { f.add(r, hashedRef{at, EventHash(r)}, tag) }

func (f *Feed) add(r *parse.Record, at hashedRef, tag uint32) {
	if r.Time == logs.NoTime {
		return
	}
	s, service := f.sampler, f.service(r.Service)
	service.offered++
	hash, traceHash := uint64(at.hash), uint64(0)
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
	l := line{hash, at.Ref, r.Duration(), f.labelsOf(r), f.trace, string(r.SpanID()), tag}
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
func (f *Feed) WantsTrace(id []byte) bool { return f.sampler.requests.admits(TraceHash(id)) }

// AddSpan offers a span, and keeps a copy of it.
func (f *Feed) AddSpan(span *logs.Span) {
	s := f.sampler
	if hash := TraceHash(span.TraceID); span.TraceID != "" && s.requests.admits(hash) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.requests.addSpan(hash, span)
	}
}

func (f *Feed) service(name []byte) *fedService {
	if f.last != nil && f.last.name == string(name) {
		return f.last
	}
	if f.last = f.services[string(name)]; f.last == nil {
		f.sampler.mu.Lock()
		defer f.sampler.mu.Unlock()
		f.last = &fedService{serviceLines: f.sampler.lines.service(string(name))}
		f.services[f.last.name] = f.last
	}
	return f.last
}

func (f *Feed) labelsOf(r *parse.Record) *labels {
	const maxKnown = 10_000
	instance, version, route, status := r.Instance(), r.Version(), r.Route(), r.Status()
	f.name = append(f.name[:0], r.Level, byte(status), byte(status>>8))
	for _, part := range [...][]byte{r.Service, instance, version, route} {
		f.name = append(append(f.name, part...), 0xff)
	}
	known := f.labels[string(f.name)]
	if known == nil {
		if len(f.labels) == maxKnown {
			clear(f.labels)
		}
		known = &labels{f.last.name, string(instance), string(version), string(route), status, parse.Level(r.Level)}
		f.labels[string(f.name)] = known
	}
	return known
}

// retireFeeds moves the counts of the feeds into the sampler.
func (s *Sampler) retireFeeds() {
	for _, f := range s.feeds {
		for _, service := range f.services {
			service.total, service.offered = service.total+service.offered, 0
		}
	}
	s.feeds = nil
}

// Merge adds what another sampler with the same budget was given, and leaves it
// able to go on. The feeds of both must not be used again.
func (s *Sampler) Merge(other *Sampler) {
	other.retireFeeds()
	s.lines.merge(&other.lines)
	s.requests.merge(&other.requests)
}

// Sample gives the sample, without its Read, and the refs that each Line.Key is
// an index of. patternOf gives the pattern for a tag, or nil. More events may
// be added afterwards, through new feeds.
func (s *Sampler) Sample(patternOf func(tag uint32) *logs.Pattern) (*logs.Sample, []Ref) {
	s.retireFeeds()
	taken, shares := s.lines.result()
	s.requests.fit()
	sample := &logs.Sample{Shares: shares, RequestShare: s.requests.share(), Lines: make([]logs.Line, len(taken))}
	refs := make([]Ref, 0, len(taken)+s.requests.lines())
	expand := func(l *line) logs.Line {
		refs = append(refs, l.at)
		return logs.Line{
			Time: l.at.Time, Duration: l.duration, Pattern: patternOf(l.tag), Level: l.labels.level,
			Service: l.labels.service, Instance: l.labels.instance, Version: l.labels.version, Route: l.labels.route,
			TraceID: l.trace, SpanID: l.span, Status: l.labels.status, Key: len(refs) - 1,
		}
	}
	for i, l := range taken {
		sample.Lines[i] = expand(l)
	}
	sample.Requests = s.requests.result(expand)
	SortRequests(sample.Requests)
	return sample, refs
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
