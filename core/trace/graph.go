package trace

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// Unknown stands for a caller that left no span, or that lines do not show.
const Unknown = "(unknown)"

// Call is one edge of the service graph, taken once.
type Call struct {
	// Caller is empty where the request came from outside, and may be Unknown.
	Caller, Callee string
	// Start is in Unix nanoseconds.
	Start int64
	// Duration is as the caller saw it, if it says; logs.NoDuration if nothing does.
	Duration time.Duration
	Failed   bool
	// Inferred is set when the call was guessed from lines, and Indirect when their
	// times leave open whether Caller made it or one of the services behind Caller did.
	Inferred, Indirect bool
}

// AppendCalls appends the calls of a request: from its spans, or from its lines if it has none.
func (b *Builder) AppendCalls(calls []Call, request logs.Request, coarse Coarse) []Call {
	var inferred visits
	spans := request.Spans
	if len(spans) == 0 {
		inferred = inferVisits(request.Lines, coarse)
		spans = inferred.spans()
	}
	t := b.Build(logs.Request{Spans: spans})
	for i := range t.Nodes {
		if call, is := t.callAt(i); is {
			if v := inferred.of(call.Callee); v != nil {
				call.Inferred, call.Indirect = true, v.unsure
				if !v.timed {
					call.Duration = logs.NoDuration
				}
				if v.ParentID == Unknown {
					call.Caller = Unknown
				}
			}
			if i == t.root && !call.Inferred && call.Caller == "" {
				if proxy := proxyOf(request, t.Nodes[i].Span, coarse); proxy != nil {
					calls = append(calls, Call{Callee: proxy.Service, Start: proxy.Start, Duration: proxy.Duration, Failed: Failing(proxy), Inferred: true})
					call.Caller, call.Inferred = proxy.Service, true
				}
			}
			calls = append(calls, call)
		}
	}
	return calls
}

// proxyOf finds a service that left no span, but logged a duration that covers the root.
func proxyOf(request logs.Request, root *logs.Span, coarse Coarse) *logs.Span {
	if !slices.ContainsFunc(request.Lines, func(line logs.Line) bool { return line.Duration >= root.Duration && line.Service != root.Service }) {
		return nil
	}
	for _, proxy := range inferVisits(request.Lines, coarse) {
		traced := slices.ContainsFunc(request.Spans, func(span logs.Span) bool { return span.Service == proxy.Service || span.Instance == proxy.Service })
		if proxy.timed && !traced && proxy.Duration >= root.Duration && proxy.covers(root, 0) {
			return &proxy.Span
		}
	}
	return nil
}

// callAt gives the call that a node answers, or the one that it makes if no span answers it.
func (t *Tree) callAt(i int) (Call, bool) {
	n := &t.Nodes[i]
	call := Call{Callee: n.Service, Start: n.From(), Duration: n.Duration, Failed: Failing(n.Span)}
	if t.IsUnanswered(i) {
		call.Caller, call.Callee = n.Service, n.Peer
		return call, n.Peer != ""
	}
	if n.Parent == None {
		if n.Orphan && i != t.root {
			call.Caller = Unknown
		}
		// An orphan from the inside of a service is no sign that the service was called.
		return call, !n.Orphan || n.Kind == logs.Server || n.Kind == logs.Consumer
	}
	parent := &t.Nodes[n.Parent]
	if call.Caller = parent.Service; parent.Callee == i {
		call.Start, call.Duration, call.Failed = parent.From(), parent.Duration, call.Failed || Failing(parent.Span)
	}
	return call, t.IsEntry(i)
}

// IsUnanswered reports whether a node calls something that left no span, such as a database.
func (t *Tree) IsUnanswered(i int) bool {
	n := &t.Nodes[i]
	return (n.Kind == logs.Client || n.Kind == logs.Producer) && n.After == i+1
}

// settledCalls yields the calls of some requests with their trace ids. An Indirect call is given
// to the caller that the other requests show, if they show just one, and otherwise to Unknown.
func settledCalls(requests []logs.Request) iter.Seq2[string, Call] {
	var builder Builder
	var calls []Call
	coarse, callerOf, ends := CoarseIn(requests...), map[string]string{}, make([]int, len(requests))
	for i, request := range requests {
		calls = builder.AppendCalls(calls, request, coarse)
		ends[i] = len(calls)
	}
	for _, call := range calls {
		if call.Indirect || call.Caller == Unknown {
			continue
		} else if known, seen := callerOf[call.Callee]; seen && known != call.Caller {
			call.Caller = Unknown
		}
		callerOf[call.Callee] = call.Caller
	}
	return func(yield func(string, Call) bool) {
		for i, call := range calls {
			if call.Indirect {
				call.Caller = cmp.Or(callerOf[call.Callee], Unknown)
			}
			if !yield(requests[sort.SearchInts(ends, i+1)].TraceID, call) {
				return
			}
		}
	}
}

// Calls counts who calls whom in some requests, directly or not, by caller and then by callee.
func Calls(requests []logs.Request) map[string]map[string]int {
	graph := map[string]map[string]int{}
	var builder Builder
	var calls []Call
	coarse := CoarseIn(requests...)
	for _, request := range requests {
		calls = builder.AppendCalls(calls[:0], request, coarse)
		for _, call := range calls {
			if call.Caller == "" || call.Caller == Unknown {
				continue
			}
			if graph[call.Caller] == nil {
				graph[call.Caller] = map[string]int{}
			}
			graph[call.Caller][call.Callee]++
		}
	}
	return graph
}
