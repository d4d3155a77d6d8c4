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
	budget, held int
	// open is the number of bands that still take lines and spans.
	open  atomic.Int32
	bands [bandCount]band
}

type band struct {
	lines []line
	// spans is never changed in place, since a sample that was given out refers to it.
	spans []logs.Span
}

func (b *band) size() int { return len(b.lines) + len(b.spans) }

func (s *requestSample) admits(hash uint64) bool { return bandOf(hash) < int(s.open.Load()) }

func (s *requestSample) share() float64 { return shareBelow(int(s.open.Load())) }

func (s *requestSample) lines() (n int) {
	for i := range s.bands {
		n += len(s.bands[i].lines)
	}
	return n
}

func (s *requestSample) addLine(l *line) {
	if b := &s.bands[bandOf(l.hash)]; s.admits(l.hash) {
		b.lines = append(b.lines, *l)
		s.grew()
	}
}

func (s *requestSample) addSpan(hash uint64, span *logs.Span) {
	if b := &s.bands[bandOf(hash)]; s.admits(hash) {
		b.spans = append(b.spans, *span)
		s.grew()
	}
}

func (s *requestSample) grew() {
	if s.held++; s.held > s.budget+s.budget/10 {
		s.fit()
	}
}

func (s *requestSample) merge(other *requestSample) {
	s.close(int(other.open.Load()))
	for i := range s.open.Load() {
		b, from := &s.bands[i], &other.bands[i]
		b.lines, b.spans = append(b.lines, from.lines...), append(b.spans, from.spans...)
		s.held += from.size()
	}
}

// close drops the bands from the nth on.
func (s *requestSample) close(n int) {
	for i := n; i < int(s.open.Load()); i++ {
		s.held -= s.bands[i].size()
		s.bands[i] = band{}
	}
	s.open.Store(min(int32(n), s.open.Load()))
}

// fit cuts the requests that are too long, and then keeps the bands that fit the budget.
func (s *requestSample) fit() {
	longest, held := max(1, s.budget/10), 0
	for i := range int(s.open.Load()) {
		b := &s.bands[i]
		if before := b.size(); before > longest {
			var cut band
			s.eachRequest(b, func(lines []line, spans []logs.Span) {
				lines, spans = earliest(lines, spans, longest)
				cut.lines, cut.spans = append(cut.lines, lines...), append(cut.spans, spans...)
			})
			*b, s.held = cut, s.held-before+cut.size()
		}
		if held += b.size(); held > s.budget {
			s.close(i)
			return
		}
	}
}

// earliest keeps the first n of a request. Parents start before their children, so its spans stay one tree.
func earliest(lines []line, spans []logs.Span, n int) ([]line, []logs.Span) {
	for len(lines)+len(spans) > n {
		if len(spans) == 0 || len(lines) > 0 && lines[len(lines)-1].at.Time >= spans[len(spans)-1].Start {
			lines = lines[:len(lines)-1]
		} else {
			spans = spans[:len(spans)-1]
		}
	}
	return lines, spans
}

// place is where a line or a span stands in its band.
type place struct {
	hash  uint64
	time  int64
	index int
}

// arranged gives a copy of items by trace and time, and the hash of each.
func arranged[T any](items []T, placeOf func(*T) (hash uint64, time int64), order func(a, b *T) int) ([]T, []place) {
	places := make([]place, len(items))
	for i := range items {
		places[i].index = i
		places[i].hash, places[i].time = placeOf(&items[i])
	}
	slices.SortFunc(places, func(a, b place) int {
		if a.hash != b.hash {
			return cmp.Compare(a.hash, b.hash)
		} else if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return order(&items[a.index], &items[b.index])
	})
	sorted := make([]T, len(items))
	for i, p := range places {
		sorted[i] = items[p.index]
	}
	return sorted, places
}

// CompareSpans orders spans by their start, and those that start together alike every time, longest first.
func CompareSpans(a, b *logs.Span) int {
	if a.Start != b.Start {
		return cmp.Compare(a.Start, b.Start)
	}
	return cmp.Or(cmp.Compare(b.Duration, a.Duration), strings.Compare(a.TraceID, b.TraceID), strings.Compare(a.SpanID, b.SpanID),
		strings.Compare(a.Service, b.Service), strings.Compare(string(a.Kind), string(b.Kind)), strings.Compare(a.Name, b.Name))
}

// eachRequest sorts a band, and visits the lines and spans of each of its requests in time order.
func (s *requestSample) eachRequest(b *band, visit func([]line, []logs.Span)) {
	lines, linePlaces := arranged(b.lines, func(l *line) (uint64, int64) { return l.hash, l.at.Time }, lineOrder)
	spans, spanPlaces := arranged(b.spans, func(span *logs.Span) (uint64, int64) { return TraceHash(span.TraceID), span.Start }, CompareSpans)
	b.lines, b.spans = lines, spans
	run := func(places []place, hash uint64) (n int) {
		for n < len(places) && places[n].hash == hash {
			n++
		}
		return n
	}
	for len(lines)+len(spans) > 0 {
		hash := uint64(math.MaxUint64)
		if len(lines) > 0 {
			hash = linePlaces[0].hash
		}
		if len(spans) > 0 {
			hash = min(hash, spanPlaces[0].hash)
		}
		i, j := run(linePlaces, hash), run(spanPlaces, hash)
		visit(lines[:i], spans[:j:j])
		lines, linePlaces, spans, spanPlaces = lines[i:], linePlaces[i:], spans[j:], spanPlaces[j:]
	}
}

func (s *requestSample) result(expand func(*line) logs.Line) (requests []logs.Request) {
	all := make([]logs.Line, 0, s.lines())
	for i := range s.bands {
		s.eachRequest(&s.bands[i], func(lines []line, spans []logs.Span) {
			from := len(all)
			for j := range lines {
				all = append(all, expand(&lines[j]))
			}
			request := logs.Request{Lines: all[from:len(all):len(all)], Spans: spans}
			if len(spans) > 0 {
				request.TraceID = spans[0].TraceID
			} else {
				request.TraceID = lines[0].trace
			}
			requests = append(requests, request)
		})
	}
	return requests
}
