package count

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/tasks"
)

// Draw is the events that a sampler chose, read again but as yet without their patterns.
type Draw struct {
	requests *requestSample
	shares   map[string]float64
	spans    []sampledSpan
	// both holds the lines of the other two once, in time order, and read each as it was read.
	ofServices, ofRequests, both []line
	read                         []logs.Line
	refs                         []Ref
}

// Draw reads the chosen events from the stream that they came from. Once its
// Sample is taken, more events may be added through new feeds.
func (s *Sampler) Draw(ctx context.Context, stream Stream) (_ *Draw, err error) {
	for _, f := range s.feeds {
		f.flushAt(0)
		for _, service := range f.services {
			service.total += service.offered
		}
	}
	s.feeds = nil
	d := &Draw{requests: &s.requests}
	var sorting tasks.Group
	sorting.Go(func() error {
		d.ofServices, d.shares = s.lines.result()
		return nil
	})
	d.ofRequests, d.spans = s.requests.result()
	if err := sorting.Wait(); err != nil {
		return nil, err
	}
	d.both = slices.CompactFunc(mergeSorted(d.ofServices, d.ofRequests), func(a, b line) bool { return a.at == b.at })
	d.refs = make([]Ref, len(d.both))
	for i := range d.both {
		d.refs[i] = d.both[i].at
	}
	d.read, err = readLines(ctx, stream, d.refs)
	return d, err
}

// Sample uses the draw up. It gives the sample, without its Read, and the refs
// that each Line.Key is an index of. patternOf gives the pattern for a tag, or nil.
func (d *Draw) Sample(patternOf func(tag uint32) *logs.Pattern) (*logs.Sample, []Ref) {
	for i := range d.read {
		d.read[i].Pattern = patternOf(d.both[i].tag)
	}
	// among walks along with lines that are in time order, and gives each as it was read.
	among := func() func(line) *logs.Line {
		at := 0
		return func(l line) *logs.Line {
			for d.refs[at] != l.at {
				at++
			}
			return &d.read[at]
		}
	}
	sample := &logs.Sample{Shares: d.shares, RequestShare: d.requests.share(), Requests: d.requests.group(d.ofRequests, among(), d.spans)}
	find := among()
	for i, l := range d.ofServices { // in place, as each moves only towards the front
		d.read[i] = *find(l)
	}
	sample.Lines = d.read[:len(d.ofServices):len(d.ofServices)]
	return sample, d.refs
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
	const each = 512 // few enough that the cores end together
	for from := 0; from < len(refs); from += each {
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
			keys := make([]int, min(each, len(refs)-from))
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
