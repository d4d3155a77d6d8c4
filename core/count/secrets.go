package count

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/redact"
)

// This file keeps a count from telling what redaction hides. Redaction is slow beside
// reading, so it looks only at events that a search has found, and only at the values that it found them by.

// writtenValues reads a field or a role. The values are valid until the next call.
func writtenValues(field string) func(*parse.Record) [][]byte {
	var values [][]byte
	return func(r *parse.Record) [][]byte {
		values = r.AppendValues(values[:0], field)
		return values
	}
}

// valuesOf is writtenValues with the values of lists and pairs redacted. That cannot wait
// for the result, which no longer has the neighbours that show which are secrets.
func valuesOf(field string) func(*parse.Record) [][]byte {
	written := writtenValues(field)
	_, isPair := redact.PairOf(field)
	return func(r *parse.Record) [][]byte {
		values := written(r)
		if len(values) > 1 || isPair && len(values) > 0 {
			for i, value := range r.Marked(field, values) {
				if len(value.Secrets) > 0 {
					values[i] = []byte(value.String())
				}
			}
		}
		return values
	}
}

// anyInClear tests whether a value of a field passes, and still does without its secrets.
func anyInClear(field, search string, holds func([]byte) bool) func(*parse.Record) bool {
	written, text := writtenValues(field), textSearch{strings.ToLower(search), holds}
	return func(r *parse.Record) bool {
		values := written(r)
		return slices.ContainsFunc(values, holds) && slices.ContainsFunc(r.Marked(field, values), text.inClear)
	}
}

// textSearch is a test for some text, which is in lower case.
type textSearch struct {
	text  string
	holds func([]byte) bool
}

func (s textSearch) inClear(value redact.Marked) bool { return s.holds(value.Searchable(s.text)) }

// finds reports whether an event, as it was written, has the phrase outside its secrets.
func (s textSearch) finds(r *parse.Record) bool {
	written := r.Written()
	if !s.holds(written) {
		return false
	}
	inDoubt := false
	for part := range partsOf(r, func(value []byte) bool { return s.overlaps(value) || len(value) > len(s.text) && s.holds(value) }) {
		if part.shown && s.inClear(part.Marked) {
			return true
		}
		inDoubt = inDoubt || len(part.Secrets) > 0
	}
	// Escapes, colours and the prefixes of later lines spell a value otherwise than it is shown.
	inDoubt = inDoubt || bytes.IndexByte(written, '\\') >= 0 || bytes.IndexByte(written, 0x1b) >= 0 || bytes.IndexByte(r.Text(), '\n') >= 0
	return !inDoubt || s.inClear(markWritten(r, string(written)))
}

// overlaps reports a value that may lie within the phrase, or under one of its ends.
func (s textSearch) overlaps(value []byte) bool {
	first, last := ascii.Lower(value[0]), ascii.Lower(value[len(value)-1])
	for at := range len(s.text) {
		from, upTo := min(len(value), len(s.text)-at), min(len(value), at+1)
		if c := s.text[at]; c >= utf8.RuneSelf ||
			c == first && ascii.EqualFold(value[:from], s.text[at:at+from]) || c == last && ascii.EqualFold(value[len(value)-upTo:], s.text[at+1-upTo:at+1]) {
			return true
		}
	}
	return false
}

// part is a value of an event. It is not shown if it is a wrapper's line, or another field that the message is made from.
type part struct {
	redact.Marked
	shown bool
}

// partsOf marks the secrets in the wanted values of an event, and in the lists that they belong to.
func partsOf(r *parse.Record, wanted func([]byte) bool) iter.Seq[part] {
	return func(yield func(part) bool) {
		for _, text := range [...][]byte{r.Message, r.Error, r.Stack} {
			if len(text) > 0 && wanted(text) && !yield(part{redact.InMessage(string(text)), true}) {
				return
			}
		}
		var lists []string
		for field := range r.Fields() {
			if len(field.Value) == 0 || !wanted(field.Value) || slices.Contains(lists, field.Path) || field.Plays && bytes.Equal(field.Value, r.Message) {
				continue
			}
			values := r.AppendField(make([][]byte, 0, 1), field.Path)
			if len(values) > 1 {
				lists = append(lists, field.Path)
			}
			for _, value := range r.Marked(field.Path, values) {
				if !yield(part{value, !field.Plays || !strings.ContainsAny(value.Text, " {")}) {
					return
				}
			}
		}
	}
}

// HasSecret reports whether redaction hides anything of an event.
func HasSecret(r *parse.Record) bool {
	for part := range partsOf(r, func([]byte) bool { return true }) {
		if len(part.Secrets) > 0 {
			return true
		}
	}
	return false
}

// markWritten marks the secrets in all of an event's text: those that the text gives away,
// and those that only a value by itself or the name of its field does.
func markWritten(r *parse.Record, written string) redact.Marked {
	parts := slices.Collect(partsOf(r, func([]byte) bool { return true }))
	var inClear []byte
	for _, part := range parts {
		if part.shown {
			inClear = append(append(inClear, part.Searchable("")...), 0)
		}
	}
	var secrets []redact.Range
	for _, part := range parts {
		// A password that is also the user's name cannot be placed by its text.
		if len(part.Secrets) == 0 || bytes.Contains(inClear, []byte(part.Text)) {
			continue
		}
		end := 0
		for before := range strings.SplitSeq(written, part.Text) {
			start := end + len(before)
			if end = start + len(part.Text); end > len(written) {
				break
			}
			for _, secret := range part.Secrets {
				secrets = append(secrets, redact.Range{Start: start + secret.Start, End: start + secret.End})
			}
		}
	}
	return redact.InText(written).With(secrets)
}
