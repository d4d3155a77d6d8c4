package count

import (
	"math"
	"sync"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// Sampler makes a logs.Sample from the events and spans given to its feeds. Of an
// event it keeps only the place, since most that it takes give way to later ones.
type Sampler struct {
	mu       sync.Mutex
	lines    serviceSample
	requests requestSample
	feeds    []*Feed
}

// NewSampler returns an empty sampler.
func NewSampler(budget SampleBudget) *Sampler {
	s := &Sampler{}
	s.lines = serviceSample{room: room{max(budget.WholeLines, budget.Lines), budget.Lines}, each: math.MaxInt, services: map[string]*serviceLines{}}
	s.requests.room = room{max(budget.WholeRequests, budget.Requests), budget.Requests}
	s.requests.longest = max(1, budget.Requests/4)
	s.requests.open.Store(bandCount)
	return s
}

// room is how much a sample may hold now, and how much once it cannot be whole.
type room struct{ now, sampled int }

func (r *room) allowFor(held int) {
	if held > r.now {
		r.now = r.sampled
	}
}

// line is a sampled event.
type line struct {
	at  Ref
	tag uint32
	// trace is the TraceHash of a request's line, and otherwise noTrace.
	trace uint64
}

const noTrace = 0

func lineOrder(a, b line) int { return byTime(a.at, b.at) }

// Feed is one goroutine's way into a Sampler. It turns most events away without a lock.
type Feed struct {
	sampler  *Sampler
	services map[string]*fedService
	// What is taken waits here, as a lock for each event would have the workers wait on each other.
	ofServices []serviceLine
	ofRequests []line
	spans      []sampledSpan
}

// feedBatch is how many lines and spans a feed hands over at a time.
const feedBatch = 512

type serviceLine struct {
	service *serviceLines
	line    line
}

// fedService counts the events of a service that one feed was given.
type fedService struct {
	*serviceLines
	offered int64
}

// Feed returns a new feed. Feeds may be used at the same time, but not during or after Draw.
func (s *Sampler) Feed() *Feed {
	f := &Feed{sampler: s, services: map[string]*fedService{}}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.feeds = append(s.feeds, f)
	return f
}

// Add offers an event, which must be given once only, at its RefOf. tag is the caller's name for its pattern.
func (f *Feed) Add(r *parse.Record, at Ref, tag uint32) {
	at.hash = eventHash(r)
	f.add(f.service(r.Service), &line{at, tag, traceOf(r)})
}

// traceOf gives the trace of a line.
func traceOf(r *parse.Record) uint64 {
	if len(r.Trace) == 0 {
		return noTrace
	}
	return traceHash(r.Trace)
}

func (f *Feed) add(service *fedService, l *line) {
	if l.at.Time == logs.NoTime {
		return
	}
	service.offered++
	forService, forRequest := l.at.hash <= service.limit.Load(), l.trace != noTrace && f.sampler.requests.admits(l.trace)
	if !forService && !forRequest {
		return
	}
	if forService {
		f.ofServices = append(f.ofServices, serviceLine{service.serviceLines, *l})
	}
	if forRequest {
		f.ofRequests = append(f.ofRequests, *l)
	}
	f.flushAt(feedBatch)
}

// flushAt hands over what the feed holds, if that is at least so much.
func (f *Feed) flushAt(least int) {
	if len(f.ofServices)+len(f.ofRequests)+len(f.spans) < least {
		return
	}
	s := f.sampler
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range f.ofServices {
		s.lines.add(l.service, l.line)
	}
	for _, l := range f.ofRequests {
		s.requests.addLine(l)
	}
	for _, span := range f.spans {
		s.requests.addSpan(span)
	}
	f.ofServices, f.ofRequests, f.spans = f.ofServices[:0], f.ofRequests[:0], f.spans[:0]
}

// WantsTrace is false when the spans of a trace would be turned away, so need not be read.
func (f *Feed) WantsTrace(id []byte) bool { return f.sampler.requests.admits(TraceHash(id)) }

// AddSpan offers a span, and keeps a copy of it.
func (f *Feed) AddSpan(span *logs.Span) {
	s := f.sampler
	if hash := TraceHash(span.TraceID); span.TraceID != "" && s.requests.admits(hash) {
		f.spans = append(f.spans, sampledSpan{new(*span), span.Start, hash})
		f.flushAt(feedBatch)
	}
}

func (f *Feed) service(name []byte) *fedService {
	service := f.services[string(name)]
	if service == nil {
		f.sampler.mu.Lock()
		defer f.sampler.mu.Unlock()
		service = &fedService{serviceLines: f.sampler.lines.service(string(name))}
		f.services[service.name] = service
	}
	return service
}
