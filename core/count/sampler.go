package count

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/tasks"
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

// Feed returns a new feed. Feeds may be used at the same time, but not during or after Sample.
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

// Sample reads the chosen events from the stream that they came from. It gives the
// sample, without its Read, and the refs that each Line.Key is an index of. patternOf
// gives the pattern for a tag, or nil. More events may be added afterwards, through new feeds.
func (s *Sampler) Sample(ctx context.Context, stream Stream, patternOf func(tag uint32) *logs.Pattern) (*logs.Sample, []Ref, error) {
	for _, f := range s.feeds {
		f.flushAt(0)
		for _, service := range f.services {
			service.total += service.offered
		}
	}
	s.feeds = nil
	var ofServices, ofRequests []line
	var shares map[string]float64
	var spans []sampledSpan
	var sorting tasks.Group
	sorting.Go(func() error {
		ofServices, shares = s.lines.result()
		return nil
	})
	ofRequests, spans = s.requests.result()
	if err := sorting.Wait(); err != nil {
		return nil, nil, err
	}
	both := slices.CompactFunc(mergeSorted(ofServices, ofRequests), func(a, b line) bool { return a.at == b.at })
	refs := make([]Ref, len(both))
	for i := range both {
		refs[i] = both[i].at
	}
	read, err := readLines(ctx, stream, refs)
	if err != nil {
		return nil, nil, err
	}
	for i := range read {
		read[i].Pattern = patternOf(both[i].tag)
	}
	// among walks along with lines that are in time order, and gives each as it was read.
	among := func() func(line) *logs.Line {
		at := 0
		return func(l line) *logs.Line {
			for refs[at] != l.at {
				at++
			}
			return &read[at]
		}
	}
	sample := &logs.Sample{Shares: shares, RequestShare: s.requests.share(), Requests: s.requests.group(ofRequests, among(), spans)}
	find := among()
	for i, l := range ofServices { // in place, as each moves only towards the front
		read[i] = *find(l)
	}
	sample.Lines = read[:len(ofServices):len(ofServices)]
	return sample, refs, nil
}

func mergeSorted(a, b []line) []line {
	merged := make([]line, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		if lineOrder(a[0], b[0]) > 0 {
			a, b = b, a
		}
		merged, a = append(merged, a[0]), a[1:]
	}
	return append(append(merged, a...), b...)
}

// readLines fills all but the patterns, on every core.
func readLines(ctx context.Context, stream Stream, refs []Ref) ([]logs.Line, error) {
	lines := make([]logs.Line, len(refs))
	workers, ctx := tasks.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for from := 0; from < len(refs); from += flushEvery {
		workers.Go(func() error {
			names := map[string]string{}
			shared := func(name []byte) string {
				known, ok := names[string(name)]
				if !ok {
					known = string(name)
					names[known] = known
				}
				return known
			}
			keys := make([]int, min(flushEvery, len(refs)-from))
			for i := range keys {
				keys[i] = from + i
			}
			slices.SortStableFunc(keys, func(a, b int) int { return cmp.Compare(refs[a].Input, refs[b].Input) }) // neighbours are read at once
			some := make([]Ref, len(keys))
			for i, key := range keys {
				some[i] = refs[key]
			}
			return stream.Read(ctx, some, func(i int, r *parse.Record) {
				lines[keys[i]] = logs.Line{
					Time: r.Time, Duration: r.Duration(), Level: parse.Level(r.Level), Status: r.Status(), Key: keys[i],
					Service: shared(r.Service), Instance: shared(r.Instance()), Version: shared(r.Version()), Route: shared(r.Route()),
					TraceID: string(r.Trace), SpanID: string(r.SpanID()),
				}
			})
		})
	}
	return lines, workers.Wait()
}
