package census

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/stack"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/filter"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
)

// Many shippers send each line of a stack trace as a document of its own. No clause
// can count those as one event, so the stretches of time in which a service wrote
// such lines are found, kept out of every count on the server, and read and joined here.

// frameStart matches a whole stored line that is a frame or opens a trace, in the
// common languages. It is anchored, which spares the server nearly all other lines.
const frameStart = "([ \t]+(at |File \\\"|from |[0-9]+: )|\t/|Traceback \\(|goroutine [0-9]|\\#[0-9]+ /|Caused by: ).*"

// signs matches documents that may be lines of a trace. The weak ones are common in other text too.
func (s *Scope) signs() (strong, weak dsl.Object) {
	message := s.Layout.Message()
	strong, weak = dsl.Nothing(), dsl.Nothing()
	if message.Whole != "" && !s.Call.Refusals.Expensive {
		strong = message.Within(dsl.Regexp(message.Whole, frameStart, "NONE"))
	}
	if message.Words != "" {
		weak = message.Within(dsl.Any(dsl.Terms(message.Words, "traceback", "goroutine", "crasher"), dsl.All(s.Layout.Wrapped(), dsl.Terms(message.Words, "at"))))
	}
	return strong, weak
}

// servicesByLine names the services that ship their stack traces by the line.
func (s *Scope) servicesByLine(ctx context.Context) (services []string, err error) {
	strong, weak := s.signs()
	if _, bounded := read.Hull(s.Periods); !bounded || dsl.IsNothing(dsl.Any(strong, weak)) {
		return nil, nil
	}
	// Each search leaves out the services that are known, so that a loud one cannot hide another.
	for query := s.services; !dsl.IsNothing(query); query = dsl.Without(s.services, s.ofServices(services...)) {
		batch, err := s.DrawRanked(ctx, read.Request{Query: query, Size: signSample}, dsl.Scored(strong, 2), dsl.Scored(weak, 1))
		if err != nil {
			return nil, err
		}
		known := len(services)
		var p read.Parser
		for _, doc := range batch.Docs {
			p.Visit(doc, func(r *parse.Record) {
				if isLoneLine(r) && !slices.Contains(services, doc.Service) {
					services = append(services, doc.Service)
				}
			})
		}
		if len(services) == known || len(batch.Docs) < signSample {
			break
		}
	}
	slices.Sort(services)
	return services, nil
}

// isLoneLine is false for a whole trace in one document, and for a message that only names an exception.
func isLoneLine(r *parse.Record) bool {
	return r.InTrace() && !bytes.Contains(bytes.TrimSpace(r.Text()), []byte("\n")) && !stack.IsHeadline(r.Message)
}

// findSplit sets the documents among which lines are joined.
func (s *Scope) findSplit(ctx context.Context, services []string) error {
	hull, _ := read.Hull(s.Periods)
	step := max(logs.StepFor(hull)/5, time.Second)
	var reply struct {
		Times mapping.Histogram `json:"times"`
	}
	ofServices := dsl.All(s.services, s.ofServices(services...))
	if _, err := s.Aggregate(ctx, dsl.All(ofServices, dsl.Any(s.signs())), dsl.Object{"times": s.Layout.Clock.Histogram(step)}, &reply); err != nil {
		return err
	}
	var stretches []logs.Range
	for _, bucket := range reply.Times.Buckets {
		at := time.Unix(0, s.Layout.Clock.Bucket(bucket.Key, step))
		stretches = append(stretches, widened(logs.Range{From: at, To: at.Add(step)}))
	}
	split := dsl.All(ofServices, s.Layout.Clock.DuringAny(fewest(stretches, min(maxStretches, s.Call.Refusals.Room()/8+1))))
	total, err := s.Aggregate(ctx, split, nil, nil)
	if err == nil && total > s.Budget.Few {
		// Traces follow warnings and errors, so the ordinary lines between them can stay on the server.
		if s.levels.Values == nil {
			err = s.surveyValues(ctx, wants{levels: true})
		}
		split = dsl.All(split, s.levels.Bounds(s.Layout, filter.AtLeast(logs.Warn)...).Possible)
		if err == nil {
			total, err = s.Aggregate(ctx, split, nil, nil)
		}
	}
	if total > s.Budget.forSize(s.docBytes).Most {
		s.unjoined = total
	} else {
		s.split = split
	}
	return err
}

func widened(r logs.Range) logs.Range {
	return logs.Range{From: r.From.Add(-parse.TraceGap), To: r.To.Add(parse.TraceGap)}
}

// fewest closes the narrowest gaps between sorted ranges until they are at most limit and do not overlap.
func fewest(ranges []logs.Range, limit int) []logs.Range {
	if len(ranges) == 0 {
		return nil
	}
	gapBefore := func(i int) time.Duration { return ranges[i].From.Sub(ranges[i-1].To) }
	var cuts []int
	for i := 1; i < len(ranges); i++ {
		if gapBefore(i) > 0 {
			cuts = append(cuts, i)
		}
	}
	slices.SortStableFunc(cuts, func(a, b int) int { return cmp.Compare(gapBefore(b), gapBefore(a)) })
	cuts = cuts[:min(len(cuts), limit-1)]
	slices.Sort(cuts)
	var joined []logs.Range
	start := 0
	for _, end := range append(cuts, len(ranges)) {
		joined, start = append(joined, logs.Range{From: ranges[start].From, To: ranges[end-1].To}), end
	}
	return joined
}

func (s *Scope) warnOfStacks() {
	if s.unjoined > 0 {
		s.Call.LeftOut(fault.Warn("stack_lines",
			"In %s stack traces are shipped by the line, among %d documents that are too many to join, so each line counts as an event. Narrow the time range or name a service.",
			s.Layout.Name(), s.unjoined))
	}
}

// readJoined reads the documents of a query, joins them, and keeps the events of the scope.
// It reads a little past the periods, where a trace may have begun or may go on.
func (s *Scope) readJoined(ctx context.Context, query dsl.Object) ([]*read.Doc, error) {
	if dsl.IsNothing(query) {
		return nil, nil
	}
	wider := s.Reader
	wider.Periods = make([]logs.Range, len(s.Periods))
	for i, period := range s.Periods {
		if wider.Periods[i] = period; period.Bounded() {
			wider.Periods[i] = widened(period)
		}
	}
	docs, err := wider.All(ctx, query, s.events, s.docBytes)
	docs = slices.DeleteFunc(read.Join(docs), func(doc *read.Doc) bool { return !read.Within(s.Periods, doc.At) })
	return read.Keep(docs, s.Filter, s.Layout.Zone), err
}
