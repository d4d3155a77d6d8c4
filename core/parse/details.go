package parse

import (
	"bytes"
	"iter"

	"github.com/searchops-dev/searchops/core/ascii"
)

// candidates visits the fields that can play a role and have a value, from the
// application's own line outwards.
func (r *Record) candidates(role role) iter.Seq2[*layer, *candidate] {
	return func(yield func(*layer, *candidate) bool) {
		for depth := r.depth - 1; depth >= 0; depth-- {
			l := &r.layers[depth]
			for i := range l.shape.fields[role] {
				c := &l.shape.fields[role][i]
				if v := &l.values[c.index]; v.kind != absent && v.start < v.end && !yield(l, c) {
					return
				}
			}
		}
	}
}

// field gives the first value for a role that is no placeholder.
func (r *Record) field(role role) []byte {
	for l, c := range r.candidates(role) {
		if text := r.bytesOf(l, c.index); !isPlaceholder(text) {
			return text
		}
	}
	return nil
}

// fieldOf is field for one layer.
func (r *Record) fieldOf(l *layer, role role) []byte {
	for _, c := range l.shape.fields[role] {
		if text := r.bytesOf(l, c.index); l.values[c.index].kind != absent && !isPlaceholder(text) {
			return text
		}
	}
	return nil
}

// mentions is what the first line of a message tells of the roles that are read on demand.
type mentions struct {
	known bool
	// pairs holds the values that stand under the name of such a role, as "key=value" or "key: value".
	pairs []pair
	// method and target are those of a request, and afterTarget the text that follows it.
	method, target, afterTarget []byte
}

type pair struct {
	role role
	// rest runs from the value to the end of the line.
	key, rest []byte
}

// mentions reads the message once, however many roles are asked for.
func (r *Record) mentions() *mentions {
	found := &r.mentioned
	if found.known || r.parser == nil { // without a parser, the record was not parsed
		return found
	}
	text := r.headline()
	found.known, found.pairs = true, found.pairs[:0]
	found.method, found.target, found.afterTarget = requestIn(text)
	for _, mark := range [...]byte{'=', ':'} {
		for at := 0; ; {
			length := bytes.IndexByte(text[at:], mark)
			if length < 0 {
				break
			}
			at += length + 1
			key := bytes.TrimSuffix(text[:at-1], quote)
			if key = key[ascii.SkipBack(key, len(key), isName):]; len(key) < 2 || len(key) > maxKey || !ascii.IsLetter(key[0]) {
				continue
			}
			for i, rank := range r.parser.aptitudeOfKey(key).rank {
				if rank > 0 {
					found.pairs = append(found.pairs, pair{role(i), key, bytes.TrimLeft(text[at:], ` "`)})
				}
			}
		}
	}
	return found
}

// pairs visits the keys in the message that name the role, each with the text from its value on.
func (r *Record) pairs(role role) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, rest []byte) bool) {
		for _, p := range r.mentions().pairs {
			if p.role == role && !yield(p.key, p.rest) {
				return
			}
		}
	}
}

// headline is the part of the message in which details are looked for.
func (r *Record) headline() []byte { return firstLine(r.Message[:min(len(r.Message), maxHeadline)]) }

// Instance is the pod, host or process that logged the event, else the one that its file is named after.
func (r *Record) Instance() []byte {
	if instance := r.statedInstance(); instance != nil || r.parser == nil {
		return instance
	}
	return r.parser.format.instance
}

// statedInstance goes by the best field in any layer: a wrapper's pod says more than the host inside it.
func (r *Record) statedInstance() (instance []byte) {
	var best uint16
	for l, c := range r.candidates(instanceRole) {
		if text := r.bytesOf(l, c.index); (best == 0 || c.rank < best) && !isPlaceholder(text) {
			instance, best = text, c.rank
		}
	}
	return instance
}

// Version is the release of the service.
func (r *Record) Version() []byte {
	for l, c := range r.candidates(versionRole) {
		text := r.bytesOf(l, c.index)
		// A bare "version" that is a small whole number counts the changes to some record, or names a protocol.
		if counter := c.path == "version" && (len(text) < 7 && ascii.All(text, ascii.IsDigit) || ascii.HasPrefix(text, "HTTP/")); !counter && !isPlaceholder(text) {
			return text
		}
	}
	// A program tells its version as it starts; elsewhere it is as likely that of something else.
	for _, rest := range r.pairs(versionRole) {
		if version := bytes.TrimRight(rest[:nameChars.end(rest, 0)], "."); bytes.IndexByte(version, '.') > 0 && bytes.Contains(r.headline(), []byte("tart")) {
			return version
		}
	}
	return nil
}

// SpanID names the span in which the event was logged.
func (r *Record) SpanID() []byte {
	if id := r.field(spanRole); id != nil && usableID(id) {
		return id
	}
	if r.Trace == nil || r.flags&owned == 0 {
		return nil
	}
	for _, rest := range r.pairs(spanRole) {
		if id := rest[:ascii.Skip(rest, 0, ascii.IsAlnum)]; usableID(id) {
			return id
		}
	}
	// A header has it after the trace id, alone or under its name.
	if at := bytes.Index(r.body, r.Trace); at >= 0 {
		rest := bytes.TrimLeft(r.body[at+len(r.Trace):], " ,-/")
		if end := nameChars.end(rest, 0); ascii.At(rest, end) == '=' && r.parser.aptitudeOfKey(rest[:end]).rank[spanRole] > 0 {
			rest = rest[end+1:]
		}
		if id := rest[:ascii.Skip(rest, 0, ascii.IsHex)]; len(id) == 16 && usableID(id) {
			return id
		}
	}
	return nil
}
