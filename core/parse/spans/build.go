package spans

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"math"
	"strings"
	"time"

	"github.com/buger/jsonparser"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/route"
)

const (
	// maxNames bounds the table of repeated strings; a tracer that puts ids in its names would fill it.
	maxNames = 1 << 14
	// maxText is the length in bytes at which a name or an error is cut.
	maxText = 2048
)

// build fills d.span. d.scratch holds the trace id.
func (d *Decoder) build(w *written, start int64) {
	s := &d.span
	if s.TraceID != string(d.scratch) {
		s.TraceID = string(d.scratch)
	}
	// The two ids share one allocation.
	d.scratch = appendID(d.scratch[:0], w.text[spanID])
	split := len(d.scratch)
	if d.scratch = appendID(d.scratch, w.parent()); len(bytes.TrimLeft(d.scratch[split:], "0")) == 0 {
		d.scratch = d.scratch[:split]
	}
	ids := string(d.scratch)
	*s = logs.Span{
		TraceID: s.TraceID, SpanID: ids[:split], ParentID: ids[split:],
		Service: d.intern(w.text[service]), Instance: d.intern(w.text[instance]), Version: d.intern(w.text[version]),
		Name: d.intern(w.text[name]), Kind: w.kind(), Start: start, Duration: w.duration(&d.clock, start), Failed: w.failed(),
	}
	if status, err := jsonparser.ParseInt(w.text[httpStatus]); err == nil && status >= 100 && status < 600 {
		s.Status = int(status)
	}
	if len(w.text[httpRoute]) > 0 {
		s.Route = d.join(w.text[method], " ", w.text[httpRoute])
	} else if target, err := jsonparser.Unescape(w.text[httpTarget], nil); err == nil && len(target) > 0 {
		d.path = route.Append(d.path[:0], target)
		s.Route = d.join(w.text[method], " ", d.path)
	}
	// A server span has a server.address too, which is its own.
	if s.Kind != logs.Server {
		s.Peer = d.intern(w.text[peer])
	}
	if message := w.text[errorText]; s.Failed {
		if len(message) == 0 && string(w.text[errorTag]) != "true" {
			message = w.text[errorTag]
		}
		s.Error = d.join(w.text[errorType], ": ", message)
	}
}

// join interns two texts as one. The first is left out if the second starts with it.
func (d *Decoder) join(first []byte, separator string, second []byte) string {
	switch {
	case bytes.HasPrefix(second, first):
		return d.intern(second)
	case len(second) == 0:
		return d.intern(first)
	}
	d.scratch = append(append(append(d.scratch[:0], first...), separator...), second...)
	return d.intern(d.scratch)
}

// intern unescapes a JSON string, and gives the same copy each time that it is seen.
func (d *Decoder) intern(text []byte) string {
	if len(text) == 0 {
		return ""
	}
	if known, ok := d.names[string(text)]; ok {
		return known
	}
	plain, err := jsonparser.Unescape(text, nil)
	if err != nil {
		plain = text
	}
	if len(plain) > maxText {
		// The last word goes too: half of a secret would not be known for one.
		plain = plain[:max(0, bytes.LastIndexAny(plain[:maxText], " \n"))]
	}
	result := strings.ToValidUTF8(string(plain), "\ufffd")
	if len(d.names) < maxNames && len(text) <= maxText {
		d.names[string(text)] = result
	}
	return result
}

// appendID appends an id as lower-case hex. Protobuf's own JSON writes ids in base64.
func appendID(to, id []byte) []byte {
	if n := len(id); (n == 12 || n == 24) && id[n-1] == '=' {
		if raw, err := base64.StdEncoding.AppendDecode(nil, id); err == nil {
			return hex.AppendEncode(to, raw)
		}
	}
	to = append(to, id...)
	rest := to[len(to)-len(id):]
	for len(rest) >= 8 && ^binary.LittleEndian.Uint64(rest)&ascii.CaseBits == 0 { // most have no capital
		rest = rest[8:]
	}
	for i, c := range rest {
		rest[i] = ascii.Lower(c)
	}
	return to
}

// parent prefers Jaeger's CHILD_OF reference to its FOLLOWS_FROM, and takes none to another trace.
func (w *written) parent() []byte {
	found := w.text[parentID]
	if len(bytes.TrimLeft(found, "0")) > 0 || w.text[references] == nil {
		return found
	}
	isChild := false
	// References that do not parse leave the span a root.
	_ = eachObject(w.text[references], func(reference []byte) error {
		refType, _, _, _ := jsonparser.Get(reference, "refType")
		trace, _, _, _ := jsonparser.Get(reference, "traceID")
		if !isChild && (trace == nil || bytes.EqualFold(trace, w.text[traceID])) {
			found, _, _, _ = jsonparser.Get(reference, "spanID")
			isChild = string(refType) == "CHILD_OF"
		}
		return nil
	})
	return found
}

func (w *written) start(clock *parse.Clock) (int64, bool) {
	for _, p := range [...]part{startMicros, startNanos, startText} {
		if at, ok := parseTime(clock, p, w.text[p]); ok {
			return at, true
		}
	}
	return 0, false
}

// duration is 0 where the span states none, or ends before it starts.
func (w *written) duration(clock *parse.Clock, start int64) time.Duration {
	length, ok := scaled(w.text[durationNanos], 1)
	if !ok {
		length, ok = scaled(w.text[durationMicros], 1e3)
	}
	for _, p := range [...]part{endNanos, endText} {
		if end, timed := parseTime(clock, p, w.text[p]); timed && !ok {
			length = end - start
		}
	}
	return time.Duration(min(max(length, 0), math.MaxInt64-start))
}

// parseTime gives the Unix nanoseconds of a start or an end. Times up to 1970 are writers' zero values.
func parseTime(clock *parse.Clock, p part, text []byte) (int64, bool) {
	var at int64
	switch {
	case len(text) == 0:
	case p == startNanos || p == endNanos:
		at, _ = scaled(text, 1)
	case p == startMicros:
		at, _ = scaled(text, 1e3)
	case len(text) > 4 && text[4] == '-':
		clock.Assumed = 0
		if read, ok := clock.Parse(text); ok && clock.Assumed == 0 {
			at = read
		}
	default:
		// The fraction is read apart, as a float cannot hold nanoseconds since 1970.
		whole, _, _ := bytes.Cut(text, []byte("."))
		if millis, ok := scaled(whole, 1e6); ok {
			fraction, _ := scaled(text[len(whole):], 1e6)
			at = millis + fraction
		}
	}
	return at, at > 0
}

// scaled multiplies a number that is not negative by a unit, unless that overflows.
func scaled(number []byte, unit int64) (int64, bool) {
	if len(number) == 0 {
		return 0, false
	}
	if n, err := jsonparser.ParseInt(number); err == nil {
		if n < 0 || n > math.MaxInt64/unit {
			return 0, false
		}
		return n * unit, true
	}
	f, err := jsonparser.ParseFloat(number)
	if f = math.Round(f * float64(unit)); err == nil && f >= 0 && f < math.MaxInt64 {
		return int64(f), true
	}
	return 0, false
}

func (w *written) failed() bool {
	switch string(w.text[statusCode]) {
	case "2", "Error", "ERROR", "STATUS_CODE_ERROR", "failure":
		return true
	}
	return string(w.text[errorFlag]) == "true" || w.rank[errorTag] > 0 && string(w.text[errorTag]) != "false"
}

// kinds is in the order of OTLP's numbers, from 1.
var kinds = [...]logs.SpanKind{logs.Internal, logs.Server, logs.Client, logs.Producer, logs.Consumer}

func (w *written) kind() logs.SpanKind {
	text := bytes.TrimPrefix(w.text[kind], []byte("SPAN_KIND_"))
	switch {
	case len(text) == 0:
		return ""
	case string(text) == "transaction":
		return logs.Server
	case string(text) == "span" && len(w.text[peer]) > 0:
		return logs.Client
	case string(text) == "span":
		return logs.Internal
	}
	for i, k := range kinds {
		if len(text) == 1 && int(text[0]-'1') == i || bytes.EqualFold(text, []byte(k)) {
			return k
		}
	}
	return ""
}
