package trace

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/searchops-dev/searchops/core/logs"
)

const ms = time.Millisecond

// span is named after its id, and runs from one millisecond to another.
func span(id, parent, service string, kind logs.SpanKind, from, to int) logs.Span {
	return logs.Span{SpanID: id, ParentID: parent, Name: id, Service: service, Kind: kind, Start: int64(from) * int64(ms), Duration: time.Duration(to-from) * ms}
}

func failed(s logs.Span) logs.Span {
	s.Failed = true
	return s
}

// outline writes each node as "name from-to own critical", indented by dots.
func outline(t *Tree) string {
	var rows []string
	critical := t.CriticalPath()
	for i, n := range t.Nodes {
		row := fmt.Sprintf("%s%s %d-%d own %d path %d", strings.Repeat(".", n.Depth), n.Name, n.From()/int64(ms), n.To()/int64(ms), n.Own/ms, critical[i]/ms)
		for mark, set := range []bool{n.Callee != None, n.Async, n.Orphan} {
			if set {
				row += []string{" call", " async", " orphan"}[mark]
			}
		}
		rows = append(rows, row)
	}
	return strings.Join(rows, "; ")
}

func TestTrees(t *testing.T) {
	root, call := span("r", "", "web", logs.Server, 0, 100), span("c", "r", "web", logs.Client, 10, 50)
	for name, c := range map[string]struct {
		spans []logs.Span
		want  string
	}{
		"children that overlap count once": {
			[]logs.Span{root, span("a", "r", "web", "", 10, 50), span("b", "r", "web", "", 30, 80), span("d", "r", "web", "", 35, 40)},
			"r 0-100 own 30 path 30; .a 10-50 own 40 path 20; .b 30-80 own 50 path 50; .d 35-40 own 5 path 0",
		},
		"a callee's clock is ahead": {
			[]logs.Span{root, call, span("s", "c", "cart", logs.Server, 5000, 5020), span("q", "s", "cart", "", 5005, 5010)},
			"r 0-100 own 60 path 60; .c 10-50 own 20 path 20 call; ..s 20-40 own 15 path 15; ...q 25-30 own 5 path 5",
		},
		"a callee's clock is behind": {
			[]logs.Span{root, call, span("s", "c", "cart", logs.Server, 1, 21)},
			"r 0-100 own 60 path 60; .c 10-50 own 20 path 20 call; ..s 20-40 own 20 path 20",
		},
		"an answer after a timeout is not moved": {
			[]logs.Span{root, failed(call), span("s", "c", "cart", logs.Server, 900, 910)},
			"r 0-100 own 60 path 60; .c 10-50 own 40 path 40 call; ..s 900-910 own 10 path 0 async",
		},
		"a consumer is not waited for": {
			[]logs.Span{root, span("p", "r", "web", logs.Producer, 10, 12), span("w", "p", "worker", logs.Consumer, 11, 700)},
			"r 0-100 own 98 path 98; .p 10-12 own 2 path 2; ..w 11-700 own 689 path 0 async",
		},
		"a client and its server share an id": {
			[]logs.Span{span("q", "c", "cart", "", 20, 30), span("c", "r", "cart", logs.Server, 5, 35), call, root},
			"r 0-100 own 60 path 60; .c 10-50 own 10 path 10 call; ..c 15-45 own 20 path 20; ...q 30-40 own 10 path 10",
		},
		"a parent is missing, and a span is there twice": {
			[]logs.Span{span("x", "gone", "cart", "", 0, 500), root, call, call},
			"x 0-500 own 500 path 0 orphan; r 0-100 own 60 path 60; .c 10-50 own 40 path 40",
		},
		"a handler beside the call that it waits for": {
			[]logs.Span{root, span("h", "r", "web", "", 9, 51), call, span("s", "c", "cart", logs.Server, 20, 40)},
			"r 0-100 own 58 path 60; .h 9-51 own 2 path 0; .c 10-50 own 20 path 20 call; ..s 20-40 own 20 path 20",
		},
		"cycles": {
			[]logs.Span{span("a", "b", "web", "", 0, 10), span("b", "a", "web", "", 2, 4), span("s", "s", "web", "", 5, 6)},
			"a 0-10 own 8 path 8 orphan; .b 2-4 own 2 path 2; s 5-6 own 1 path 0 orphan",
		},
	} {
		if got := outline(Build(logs.Request{Spans: c.spans})); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestAnySpansMakeATree(t *testing.T) {
	var builder Builder
	rapid.Check(t, func(t *rapid.T) {
		ids := rapid.SampledFrom([]string{"", "a", "b", "c", "d", "e", "f", "g"})
		spans := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) logs.Span {
			from := rapid.IntRange(0, 50).Draw(t, "from")
			kind := rapid.SampledFrom([]logs.SpanKind{"", logs.Client, logs.Server, logs.Consumer}).Draw(t, "kind")
			return span(ids.Draw(t, "id"), ids.Draw(t, "parent"), ids.Draw(t, "service"), kind, from, from+rapid.IntRange(0, 50).Draw(t, "length"))
		}), 1, 12).Draw(t, "spans")
		tree := builder.Build(logs.Request{Spans: spans})
		if len(tree.Nodes)+tree.Duplicates != len(spans) {
			t.Fatalf("lost spans: %s", outline(tree))
		}
		var path time.Duration
		for i, waited := range tree.CriticalPath() {
			n := tree.Nodes[i]
			if path += waited; waited < 0 || n.Own < 0 || n.Own > n.Duration || n.Parent >= i || n.Parent != None && n.After > tree.Nodes[n.Parent].After {
				t.Fatalf("node %d of %s", i, outline(tree))
			}
		}
		if path != tree.Nodes[tree.Root()].Duration {
			t.Fatalf("the critical path takes %v in %s", path, outline(tree))
		}
	})
}

func TestHugeTraces(t *testing.T) {
	const n = 100_000
	for name, parent := range map[string]func(int) int{"deep": func(i int) int { return i - 1 }, "wide": func(int) int { return 0 }, "one cycle": func(i int) int { return (i + n - 1) % n }} {
		request := logs.Request{}
		for i := range n {
			request.Spans = append(request.Spans, span(strconv.Itoa(i), strconv.Itoa(parent(i)), "web", "", i, 2*n-i))
			request.Spans[i].Name = "step"
		}
		tree := Build(request)
		var path time.Duration
		for _, waited := range tree.CriticalPath() {
			path += waited
		}
		if steps := new(Walker).Steps(tree); tree.Nodes[0].After != n || path != 2*n*ms || len(steps) != 2*n-1 {
			t.Errorf("%s: %d descendants, path %v, %d steps", name, tree.Nodes[0].After, path, len(steps))
		}
	}
}

func line(service, spanID string, at, duration int) logs.Line {
	return logs.Line{Status: 200 * min(1, duration+1), Service: service, SpanID: spanID, Time: int64(at) * int64(ms), Duration: max(time.Duration(duration)*ms, logs.NoDuration), Pattern: &logs.Pattern{}}
}

func checkout() logs.Request {
	return logs.Request{
		Spans: []logs.Span{
			failed(span("r", "", "web", logs.Server, 0, 100)), span("c", "r", "web", logs.Client, 10, 50),
			span("s", "c", "cart", logs.Server, 20, 40), failed(span("q", "s", "cart", logs.Client, 25, 30)),
		},
		Lines: []logs.Line{line("web", "R", 5, -1), line("cart", "", 35, -1), line("proxy", "", 101, -1)},
	}
}

func TestLinesJoinTheirSpans(t *testing.T) {
	request := checkout()
	// One line tells only the second, one follows its span closely and one comes far too late.
	request.Lines = append(request.Lines, line("cart", "", 0, -1), line("cart", "", 41, -1), line("cart", "", 5001, -1))
	if got := Build(request).LineNodes; !slices.Equal(got, []int{0, 2, None, 2, 2, None}) {
		t.Error(got)
	}
}

func TestTheDeepestFailureIsBelowASpanThatSucceeded(t *testing.T) {
	if got := Build(checkout()).DeepestFailures(); !slices.Equal(got, []int{3}) {
		t.Error(got)
	}
}

func TestStepsGoIntoEachChildInTurn(t *testing.T) {
	var w Walker
	var got []string
	for _, step := range w.Steps(Build(checkout())) {
		name := func(place int32) string {
			if place < 0 {
				return map[int32]string{BeginCalls: "(", BeginLines: "[", End: "."}[place]
			}
			return (w.Places.List[place].Operation + "L")[:1]
		}
		got = append(got, name(step.Within)+name(step.From)+name(step.To))
	}
	if want := "r[L r(s s(q q[. q(. s[L sL. sq. c[. rL. rs."; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestCalls(t *testing.T) {
	traced := checkout()
	traced.Spans[3].Peer = "redis"
	for name, c := range map[string]struct {
		request logs.Request
		want    []string
	}{
		"spans":                                 {traced, []string{">web 100ms true", "web>cart 40ms false", "cart>redis 5ms true"}},
		"access lines":                          {logs.Request{Lines: []logs.Line{line("auth", "", 10, 5), line("cart", "", 30, 15), line("web", "", 31, 30)}}, []string{">web 30ms false", "web>auth 5ms false", "web>cart 15ms false"}},
		"whole seconds":                         {logs.Request{Lines: []logs.Line{line("auth", "", 2000, 5), line("db", "", 2000, 10), line("cart", "", 2000, 18), line("web", "", 2731, 20)}}, []string{">web 20ms false", "web>cart 18ms false", "cart>db 10ms false", "cart…>auth 5ms false"}},
		"whole seconds with room for a sibling": {logs.Request{Lines: []logs.Line{line("db", "", 2000, 4), line("cart", "", 2000, 10), line("web", "", 2000, 30)}}, []string{">web 30ms false", "web>cart 10ms false", "web…>db 4ms false"}},
		"whole seconds and one duration":        {logs.Request{Lines: []logs.Line{line("cart", "", 2000, 5), line("web", "", 2000, 5)}}, []string{"(unknown)…>cart 5ms false", "(unknown)…>web 5ms false"}},
		"plain lines in one second":             {logs.Request{Lines: []logs.Line{line("cart", "", 2000, -1), line("web", "", 2000, -1)}}, []string{"(unknown)>cart -1ns false", "(unknown)>web -1ns false"}},
		"plain lines a second apart":            {logs.Request{Lines: []logs.Line{line("web", "", 2000, -1), line("cart", "", 3000, -1)}}, []string{">web -1ns false", "web>cart -1ns false"}},
		"lines across the turn of a second":     {logs.Request{Lines: []logs.Line{line("cart", "", 2000, -1), line("cart", "", 3000, 9), line("web", "", 3000, 20)}}, []string{">web 20ms false", "web>cart 9ms false"}},
		"a proxy without spans":                 {logs.Request{Spans: traced.Spans[:1], Lines: []logs.Line{line("nginx", "", 102, 102)}}, []string{">nginx 102ms false", "nginx>web 100ms true"}},
		"a proxy that rounds down":              {logs.Request{Lines: []logs.Line{line("nginx", "", 2000, 7), {Service: "cart", Status: 200, Time: int64(2400 * ms), Duration: 7200 * time.Microsecond}}}, []string{">nginx 7ms false", "nginx>cart 7.2ms false"}},
		"plain lines":                           {logs.Request{Lines: []logs.Line{line("web", "", 1, -1), line("cart", "", 5, -1), line("cart", "", 8, -1), line("mail", "", 9, -1)}}, []string{">web -1ns false", "web>cart -1ns false", "(unknown)>mail -1ns false"}},
	} {
		var got []string
		for _, call := range new(Builder).AppendCalls(nil, c.request, CoarseIn(c.request)) {
			if call.Indirect {
				call.Caller += "…"
			}
			got = append(got, fmt.Sprint(call.Caller, ">", call.Callee, " ", call.Duration, " ", call.Failed))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Error(name, diff)
		}
	}
}

func TestAnIndirectCallGoesToTheOneCallerThatOtherRequestsShow(t *testing.T) {
	request := func(db int) logs.Request {
		return logs.Request{Lines: []logs.Line{line("db", "", 2000, db), line("cart", "", 2000, db+6), line("web", "", 2000, db+26)}}
	}
	for want, requests := range map[string][]logs.Request{Unknown: {request(4), request(5)}, "cart": {request(4), request(90)}} {
		edges := Graph(&logs.Sample{Requests: requests, RequestShare: 1}, logs.Range{From: time.Unix(1, 0), To: time.Unix(3, 0)}, nil)
		if at := slices.IndexFunc(edges, func(e Edge) bool { return e.Callee == "db" }); edges[at].Caller != want || edges[at].Calls != 2 {
			t.Errorf("got %+v, want two calls from %s", edges, want)
		}
	}
}

func TestOperationsHoldNoIDs(t *testing.T) {
	for want, s := range map[string]logs.Span{
		"GET /cart/<num>":     {Name: "GET /cart/17"},
		"POST /pay":           {Name: "HTTP POST", Route: "POST /pay"},
		"shop.Cart/GetItems":  {Name: "shop.Cart/GetItems", Route: "POST /x"},
		"SELECT a / 2 FROM t": {Name: "SELECT a / 2 FROM t"},
	} {
		if got := Operation(&s); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
