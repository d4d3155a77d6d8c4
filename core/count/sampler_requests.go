package count

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/searchops-dev/searchops/core/logs"
)

// The range of trace hashes is cut into bands, each about 3% narrower than the one
// above it. Keeping the lowest bands that fit keeps whole requests, each with the
// same chance, and making room is dropping a band.
const (
	bandsPerHalving = 32
	halvings        = 32
	bandCount       = bandsPerHalving * halvings
)

// bandOf reads the band from the exponent and first digits of the hash as a float.
func bandOf(hash uint64) int {
	const lowest = (1023 + 53 - halvings) * bandsPerHalving
	return max(0, int(math.Float64bits(float64(int64(hash>>11)))>>47)-lowest)
}

// shareBelow is the share of all hashes that lie in the first bands.
func shareBelow(bands int) float64 {
	return math.Ldexp(1+float64(bands%bandsPerHalving)/bandsPerHalving, bands/bandsPerHalving-halvings)
}

// InRequestShare reports whether a trace is among the requests of a sample with that RequestShare.
func InRequestShare(traceID string, share float64) bool {
	return shareBelow(bandOf(TraceHash(traceID))) < share
}

type requestSample struct {
	room room
	// longest bounds the lines of one request, and its spans.
	longest, held int
	// open is the number of bands that still take lines and spans.
	open  atomic.Int32
	bands [bandCount]band
}

type band struct {
	lines []line
	spans []sampledSpan
	// cut holds the traces that had more of either than are kept.
	cut map[uint64]bool
}

// sampledSpan repeats what sorting and grouping need, which spares them a look at the span.
type sampledSpan struct {
	*logs.Span
	start int64
	trace uint64
}

func spanOrder(a, b sampledSpan) int {
	if a.start != b.start {
		return cmp.Compare(a.start, b.start)
	}
	return CompareSpans(a.Span, b.Span)
}

// CompareSpans orders spans by their start, and those that start together alike every time, longest first.
func CompareSpans(a, b *logs.Span) int {
	if a.Start != b.Start {
		return cmp.Compare(a.Start, b.Start)
	}
	return cmp.Or(cmp.Compare(b.Duration, a.Duration), strings.Compare(a.TraceID, b.TraceID), strings.Compare(a.SpanID, b.SpanID),
		strings.Compare(a.Service, b.Service), strings.Compare(string(a.Kind), string(b.Kind)), strings.Compare(a.Name, b.Name))
}

func (b *band) size() int { return len(b.lines) + len(b.spans) }

func (s *requestSample) admits(trace uint64) bool { return bandOf(trace) < int(s.open.Load()) }

func (s *requestSample) share() float64 { return shareBelow(int(s.open.Load())) }

func (s *requestSample) addLine(l line) {
	if b := &s.bands[bandOf(l.trace)]; s.admits(l.trace) {
		b.lines = push(b.lines, l)
		s.grew()
	}
}

func (s *requestSample) addSpan(span sampledSpan) {
	if b := &s.bands[bandOf(span.trace)]; s.admits(span.trace) {
		b.spans = push(b.spans, span)
		s.grew()
	}
}

func (s *requestSample) grew() {
	if s.held++; s.held > s.room.now+s.room.sampled/10 {
		s.fit()
	}
}

// fit cuts the requests that are too long, and then keeps the bands that there is room for.
func (s *requestSample) fit() {
	open := int(s.open.Load())
	s.held = 0
	for i := range open {
		b := &s.bands[i]
		b.lines = earliest(b, b.lines, s.longest, func(l line) uint64 { return l.trace }, lineOrder)
		b.spans = earliest(b, b.spans, s.longest, func(span sampledSpan) uint64 { return span.trace }, spanOrder)
		s.held += b.size()
	}
	for s.room.allowFor(s.held); s.held > s.room.now; {
		open--
		s.held, s.bands[open] = s.held-s.bands[open].size(), band{}
	}
	s.open.Store(int32(open))
}

// earliest keeps the first n items of each trace, and marks those of the band that had more.
// Parents start before their children, so the spans of a trace stay one tree.
func earliest[T any](b *band, items []T, n int, traceOf func(T) uint64, order func(a, b T) int) []T {
	if len(items) <= n {
		return items
	}
	slices.SortFunc(items, order)
	taken := map[uint64]int{}
	if b.cut == nil {
		b.cut = map[uint64]bool{}
	}
	return slices.DeleteFunc(items, func(item T) bool {
		trace := traceOf(item)
		if taken[trace]++; taken[trace] > n {
			b.cut[trace] = true
		}
		return taken[trace] > n
	})
}

// result gives the lines and the spans, each in time order.
func (s *requestSample) result() (lines []line, spans []sampledSpan) {
	s.fit()
	inLines := 0
	for i := range s.bands {
		inLines += len(s.bands[i].lines)
	}
	lines, spans = make([]line, 0, inLines), make([]sampledSpan, 0, s.held-inLines)
	for i := range s.bands {
		lines, spans = append(lines, s.bands[i].lines...), append(spans, s.bands[i].spans...)
	}
	slices.SortFunc(lines, lineOrder)
	slices.SortFunc(spans, spanOrder)
	return lines, spans
}

// group takes lines and spans in time order, and find to give each line in turn as it was read.
func (s *requestSample) group(lines []line, find func(line) *logs.Line, spans []sampledSpan) []logs.Request {
	type size struct{ lines, spans int }
	var sizes []size
	places := map[uint64]int{}
	sizeOf := func(trace uint64) *size {
		at, known := places[trace]
		if !known {
			at, sizes = len(sizes), append(sizes, size{})
			places[trace] = at
		}
		return &sizes[at]
	}
	for _, span := range spans {
		sizeOf(span.trace).spans++
	}
	for _, l := range lines {
		sizeOf(l.trace).lines++
	}
	requests, allLines, allSpans := make([]logs.Request, len(sizes)), make([]logs.Line, len(lines)), make([]logs.Span, len(spans))
	for i, n := range sizes {
		requests[i].Lines, allLines = allLines[:0:n.lines], allLines[n.lines:]
		requests[i].Spans, allSpans = allSpans[:0:n.spans], allSpans[n.spans:]
	}
	for _, span := range spans {
		request := &requests[places[span.trace]]
		request.TraceID, request.Spans = cmp.Or(request.TraceID, span.TraceID), append(request.Spans, *span.Span)
	}
	for _, l := range lines {
		request, read := &requests[places[l.trace]], find(l)
		request.TraceID, request.Lines = cmp.Or(request.TraceID, read.TraceID), append(request.Lines, *read)
	}
	for trace, at := range places {
		requests[at].Cut = s.bands[bandOf(trace)].cut[trace]
	}
	SortRequests(requests)
	return requests
}

// SortRequests puts requests in the order of a logs.Sample: by their start, then by their id.
func SortRequests(requests []logs.Request) {
	start := func(r *logs.Request) int64 {
		first := int64(math.MaxInt64)
		if len(r.Lines) > 0 {
			first = r.Lines[0].Time
		}
		if len(r.Spans) > 0 {
			first = min(first, r.Spans[0].Start)
		}
		return first
	}
	slices.SortFunc(requests, func(a, b logs.Request) int {
		if order := cmp.Compare(start(&a), start(&b)); order != 0 {
			return order
		}
		return strings.Compare(a.TraceID, b.TraceID)
	})
}
