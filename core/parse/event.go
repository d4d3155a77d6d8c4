package parse

import (
	"bytes"
	"strconv"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
)

// Event copies the record into an event, which lacks only its ID and Index.
func (r *Record) Event(withFields bool) logs.Event {
	event := logs.Event{
		Level: Level(r.Level), Service: valid(r.Service), Instance: valid(r.Instance()), Version: valid(r.Version()),
		Message: valid(r.Message), Error: valid(r.Error), Stack: valid(r.Stack),
		TraceID: valid(r.Trace), SpanID: valid(r.SpanID()), Route: valid(r.Route()), Status: r.Status(),
	}
	if d := r.Duration(); d != logs.NoDuration {
		event.DurationMs = new(milliseconds(d))
	}
	if r.Time != logs.NoTime {
		event.Time = time.Unix(0, r.Time).UTC()
	}
	if !withFields {
		return event
	}
	values, literal := map[string][]string{}, map[string]bool{}
	for field := range r.Fields() {
		if !field.Plays {
			values[field.Path], literal[field.Path] = append(values[field.Path], valid(field.Value)), field.Literal
		}
	}
	event.Fields = make(map[string]logs.Value, len(values))
	for path, all := range values {
		if _, isPair := redact.PairOf(path); isPair { // once they are joined, a value no longer has its own name
			all = all[:0]
			for _, value := range r.Marked(path, r.AppendField(nil, path)) {
				all = append(all, valid([]byte(value.String())))
			}
			literal[path] = literal[path] && all[0] != redact.Mask
		}
		event.Fields[strings.ToValidUTF8(path, "\uFFFD")] = logs.Value{Text: strings.Join(all, ", "), Literal: literal[path] && len(all) == 1}
	}
	return event
}

func valid(raw []byte) string { return strings.ToValidUTF8(string(raw), "\uFFFD") }

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// AppendValues appends the values that a field or a role has in the record. The name of
// one of logs.Roles always means the role, and that of another role does unless the record
// has a field of exactly that name. A time is in RFC 3339, and a duration in milliseconds.
func (r *Record) AppendValues(values [][]byte, name string) [][]byte {
	role, isRole := roleNamed(logs.Role(name))
	if !isRole && strings.HasPrefix(name, logs.Role("").Explicit()) {
		if optional, is := logs.OptionalRole(name); is {
			role, isRole = roleNamed(optional)
		}
	}
	if !isRole || role > traceRole {
		before := len(values)
		if values = r.AppendField(values, name); len(values) > before || !isRole || roles[role].internal {
			return values
		}
	}
	if value := r.valueOf(role); len(value) > 0 {
		values = append(values, value)
	}
	return values
}

// AppendField appends the values of the field with this very path, be it the name of a role or not.
func (r *Record) AppendField(values [][]byte, path string) [][]byte {
	for i := range r.layers[:r.depth] {
		l := &r.layers[i]
		for j, name := range l.shape.paths {
			if name == path && l.values[j].kind != absent && !r.repeatsWrapper(i, j) {
				values = append(values, r.bytesOf(l, j))
			}
		}
	}
	return values
}

// Marked finds the secrets in the values that the record has in a field, each beside its neighbours and its pair's name.
func (r *Record) Marked(field string, values [][]byte) []redact.Marked {
	var names []string
	if pairs, isPair := redact.PairOf(field); isPair {
		for sibling := range r.Fields() {
			if redact.NamesPairs(sibling.Path, pairs) {
				names = append(names, string(sibling.Value))
			}
		}
	}
	return redact.InList(field, values, names)
}

func (r *Record) valueOf(role role) []byte {
	start := len(r.scratch)
	switch role {
	case messageRole:
		return r.Message
	case serviceRole:
		return r.Service
	case traceRole:
		return r.Trace
	case stackRole:
		return r.Stack
	case errorRole:
		return r.Error
	case instanceRole:
		return r.Instance()
	case versionRole:
		return r.Version()
	case routeRole:
		return r.Route()
	case spanRole:
		return r.SpanID()
	case levelRole:
		r.scratch = append(r.scratch, Level(r.Level)...)
	case timeRole:
		if r.Time != logs.NoTime {
			r.scratch = time.Unix(0, r.Time).UTC().AppendFormat(r.scratch, time.RFC3339Nano)
		}
	case statusRole:
		if status := r.Status(); status > 0 {
			start, r.scratch = len(r.scratch), strconv.AppendInt(r.scratch, int64(status), 10)
		}
	case durationRole:
		d := r.Duration()
		if start = len(r.scratch); d != logs.NoDuration {
			r.scratch = strconv.AppendFloat(r.scratch, milliseconds(d), 'f', -1, 64)
		}
	default:
		return r.field(role)
	}
	return r.scratch[start:len(r.scratch):len(r.scratch)]
}

// Written is the text that a search for words looks at: the event's lines as they were
// written, with JSON's escapes undone, followed by what only parsing brings together,
// such as a split line or "message: cause". It is valid until the next call.
func (r *Record) Written() []byte {
	text := r.Text()
	if len(r.rest) == 0 && bytes.IndexByte(r.Raw, '\\') < 0 && bytes.IndexByte(r.Raw, 0x1b) < 0 && bytes.Contains(r.Raw, text) {
		return r.Raw
	}
	r.written = appendWritten(r.written[:0], r.Raw)
	for line := range bytes.SplitSeq(r.rest, newline) {
		r.written = appendWritten(r.written, line)
	}
	if r.flags&(carried|reassembled) != 0 {
		r.written = append(append(r.written, r.body...), '\n')
	}
	for i := range r.layers[:r.depth] {
		l := &r.layers[i]
		for _, v := range l.values {
			if v.escaped && (i > 0 || r.Raw[0] != '{') {
				r.written = append(appendUnescaped(r.written, l.text[v.start:v.end]), '\n')
			}
		}
	}
	r.written = append(r.written, text...)
	return r.written
}

func appendWritten(dst, line []byte) []byte {
	if opensObject(line) {
		return append(appendUnescaped(dst, line), '\n')
	}
	return append(append(dst, line...), '\n')
}
