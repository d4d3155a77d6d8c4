package trace

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/logs"
)

// Edge is the calls from one service to another, in the window and in the baseline.
type Edge struct {
	// Caller is empty for calls from outside, and may be Unknown.
	Caller string `json:"caller"`
	Callee string `json:"callee"`
	// Depth is the fewest calls that lead from outside to the caller; more than any if none does.
	Depth int `json:"depth"`
	Traffic
	// Baseline is nil when there is none.
	Baseline *Traffic `json:"baseline,omitempty"`
	// Changes holds those of failing, slower, new, stopped, more and fewer that chance does not explain.
	Changes []string `json:"changes,omitempty"`
	// Inferred is set when the calls were guessed from log lines.
	Inferred bool `json:"inferred,omitempty"`
	// TraceID is a request of the window to look at: the first that failed if calls are failing, or else one at p95.
	TraceID string `json:"traceId,omitempty"`
}

// Traffic measures calls in one period.
type Traffic struct {
	Calls     int64   `json:"calls"`
	PerSecond float64 `json:"perSecond"`
	Failures  int64   `json:"failures"`
	// The durations are as the caller saw them, and nil if nothing states any.
	P50Ms *float64 `json:"p50Ms,omitempty"`
	P95Ms *float64 `json:"p95Ms,omitempty"`
}

// tally gathers the calls of one edge in one period.
type tally struct {
	calls, failures float64
	// requests counts those that made the call, as the calls of one request do not come by chance.
	requests, failedRequests float64
	last, lastFailed         string
	firstFailed              string
	timings                  []timing
}

type timing struct {
	duration time.Duration
	traceID  string
}

// Graph measures who calls whom in a sample's requests, callers before their callees.
// Both ranges are bounded, and baseline may be nil.
func Graph(sample *logs.Sample, window logs.Range, baseline *logs.Range) []Edge {
	type pair struct{ caller, callee string }
	periods := []logs.Range{window}
	if baseline != nil {
		periods = append(periods, *baseline)
	}
	tallies, traced := map[pair]*[2]tally{}, map[pair]bool{}
	for traceID, call := range settledCalls(sample.Requests) {
		key := pair{call.Caller, call.Callee}
		for p, period := range periods {
			if !period.Contains(time.Unix(0, call.Start)) {
				continue
			}
			if tallies[key] == nil {
				tallies[key] = new([2]tally)
			}
			tallies[key][p].add(call, traceID)
			traced[key] = traced[key] || !call.Inferred
		}
	}
	// About one calm graph in twenty gets a mark, however many edges it has.
	enough := max(detect.Sure, math.Log(20*float64(len(tallies))))
	edges := make([]Edge, 0, len(tallies))
	for key, t := range tallies {
		edge := Edge{Caller: key.caller, Callee: key.callee, Inferred: !traced[key], Traffic: t[0].measure(window, sample.RequestShare)}
		if baseline != nil {
			before := t[1].measure(*baseline, sample.RequestShare)
			edge.Baseline = &before
			edge.Changes = changes(&t[0], &t[1], window.Length().Seconds(), baseline.Length().Seconds(), enough)
		}
		if edge.TraceID = t[0].firstFailed; !slices.Contains(edge.Changes, "failing") {
			edge.TraceID = cmp.Or(t[0].at(0.95).traceID, t[0].last)
		}
		edges = append(edges, edge)
	}
	arrange(edges)
	return edges
}

func (t *tally) add(call Call, traceID string) {
	if t.calls++; t.last != traceID {
		t.requests, t.last = t.requests+1, traceID
	}
	if call.Failed {
		if t.failures++; t.lastFailed != traceID {
			t.failedRequests, t.lastFailed, t.firstFailed = t.failedRequests+1, traceID, cmp.Or(t.firstFailed, traceID)
		}
	}
	if call.Duration >= 0 {
		t.timings = append(t.timings, timing{call.Duration, traceID})
	}
}

// measure sorts the timings, and scales the counts up from a share of the requests.
func (t *tally) measure(period logs.Range, share float64) Traffic {
	slices.SortStableFunc(t.timings, func(a, b timing) int { return cmp.Compare(a.duration, b.duration) })
	const digits = 1e4
	traffic := Traffic{Calls: int64(math.Round(t.calls / share)), Failures: int64(math.Round(t.failures / share))}
	traffic.PerSecond = math.Round(t.calls/share/period.Length().Seconds()*digits) / digits
	if len(t.timings) > 0 {
		traffic.P50Ms, traffic.P95Ms = new(Millis(t.at(0.5).duration)), new(Millis(t.at(0.95).duration))
	}
	return traffic
}

// at gives a quantile of the sorted timings.
func (t *tally) at(share float64) timing {
	if len(t.timings) == 0 {
		return timing{}
	}
	return t.timings[int(math.Ceil(share*float64(len(t.timings))))-1]
}

// beyond gives the share of the sorted timings that exceed a limit, times the number of requests.
func (t *tally) beyond(limit time.Duration) float64 {
	within, _ := slices.BinarySearchFunc(t.timings, limit+1, func(t timing, d time.Duration) int { return cmp.Compare(t.duration, d) })
	return t.requests * float64(len(t.timings)-within) / float64(len(t.timings))
}

// changes names what differs by detect.Factor and with enough surprise.
func changes(now, before *tally, seconds, secondsBefore, enough float64) (found []string) {
	rose := func(count, exposure, other, otherExposure float64) bool {
		return exposure > 0 && otherExposure > 0 && count/exposure >= detect.Factor*other/otherExposure &&
			detect.Surprise(count, exposure, other, otherExposure) >= enough
	}
	if rose(now.failedRequests, now.requests, before.failedRequests, before.requests) {
		found = append(found, "failing")
	}
	slower := func(share float64) bool {
		limit := max(before.at(share).duration*detect.Factor, time.Millisecond)
		return now.at(share).duration > limit && rose(now.beyond(limit), now.requests, before.beyond(limit), before.requests)
	}
	if len(before.timings) > 0 && (slower(0.5) || slower(0.95)) {
		found = append(found, "slower")
	}
	more, fewer := rose(now.requests, seconds, before.requests, secondsBefore), rose(before.requests, secondsBefore, now.requests, seconds)
	switch {
	case more && before.calls == 0:
		return append(found, "new")
	case fewer && now.calls == 0:
		return append(found, "stopped")
	case more:
		return append(found, "more")
	case fewer:
		return append(found, "fewer")
	}
	return found
}

// arrange gives each edge its depth and sorts by it, then by caller, the busiest first.
func arrange(edges []Edge) {
	callees := map[string][]string{}
	for _, edge := range edges {
		callees[edge.Caller] = append(callees[edge.Caller], edge.Callee)
	}
	depths, deepest := map[string]int{"": 0}, 0
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
		for _, callee := range callees[queue[0]] {
			if _, reached := depths[callee]; !reached {
				deepest = depths[queue[0]] + 1
				depths[callee], queue = deepest, append(queue, callee)
			}
		}
	}
	for i := range edges {
		var reached bool
		if edges[i].Depth, reached = depths[edges[i].Caller]; !reached {
			edges[i].Depth = deepest + 1
		}
	}
	slices.SortFunc(edges, func(a, b Edge) int {
		return cmp.Or(cmp.Compare(a.Depth, b.Depth), cmp.Compare(a.Caller, b.Caller), cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Callee, b.Callee))
	})
}

// Held is the part of a range from the first to the last line or span that starts in it. It is open if none does.
func Held(requests []logs.Request, within logs.Range) logs.Range {
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	see := func(at int64) {
		if (at < first || at > last) && within.Contains(time.Unix(0, at)) {
			first, last = min(first, at), max(last, at)
		}
	}
	for _, request := range requests {
		for i := range request.Lines {
			see(request.Lines[i].Time)
		}
		for i := range request.Spans {
			see(request.Spans[i].Start)
		}
	}
	if first > last {
		return logs.Range{}
	}
	return logs.Range{From: time.Unix(0, first).UTC(), To: time.Unix(0, last+1).UTC()}
}
