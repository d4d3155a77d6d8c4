package redact

import (
	"bytes"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// Marked is a text with the places of its secrets, in order and apart from each other.
type Marked struct {
	Text    string
	Secrets []Range
}

// String gives the text with Mask for each secret.
func (m Marked) String() string {
	if len(m.Secrets) == 0 {
		return m.Text
	}
	return Hide(m.Text, Range{0, len(m.Text)}, m.Secrets)
}

func wholly(text string) Marked { return Marked{text, []Range{{0, len(text)}}} }

// InText marks the secrets that Text hides.
func InText(text string) Marked { return Marked{text, Find(text)} }

// InField marks the secrets in the value of a field, whose name may make all of it one.
func InField(name, value string) Marked {
	if hidesField(name, value) {
		return wholly(value)
	}
	return InText(value)
}

// InMessage marks the secrets in the whole message of an event.
func InMessage(message string) Marked {
	if endsPrivateKey(message) {
		return wholly(message)
	}
	return InText(message)
}

// InList marks the secrets in all the values that one event has in a field. One
// value may give the next away, as --token does. Names are those of the pairs that
// the values belong to, if they do.
func InList(name string, values [][]byte, names []string) []Marked {
	const separator = ", " // as a list is shown
	var together []Range
	if len(values) > 1 {
		together = Find(string(bytes.Join(values, []byte(separator))))
	}
	marked, start := make([]Marked, len(values)), 0
	for i := range values {
		value, own := string(values[i]), names
		if len(names) == len(values) {
			own = names[i : i+1]
		}
		marked[i] = InField(name, value)
		end := start + len(value)
		for len(together) > 0 && together[0].End <= start {
			together = together[1:]
		}
		inContext := len(together) > 0 && together[0].Start < end && len(marked[i].Secrets) == 0
		if value != "" && (inContext || namedSecret(own, value)) {
			marked[i] = wholly(value)
		}
		start = end + len(separator)
	}
	return marked
}

// namedSecret judges the value of a pair that has one of these names.
func namedSecret(names []string, value string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		kind := kindOfPath(name)
		return kind > keyUnsure || kind == keyUnsure && random(value, shortestToken)
	})
}

// PairOf reports a field that may hold the values of name/value pairs, and gives the path
// of the pairs: "tags." for tags.value, and also for OpenTelemetry's tags.value.stringValue.
func PairOf(field string) (pairs string, ok bool) {
	for range 2 {
		label := strings.LastIndexByte(field, '.') + 1
		if valueLabels.has(field[label:]) {
			pairs, ok = field[:label], true
		}
		field = field[:max(0, label-1)]
	}
	return pairs, ok
}

// NamesPairs reports whether a field holds the names of the pairs at a path that PairOf gave.
func NamesPairs(field, pairs string) bool {
	return strings.HasPrefix(field, pairs) && nameLabels.has(field[len(pairs):])
}

// Searchable gives the text as a search may see it. A secret is a NUL, so that the number of
// hits can neither spell it out nor confirm a guess. What stays is a token that the search
// holds in full, since nobody guesses one. The search is given in lower case.
func (m Marked) Searchable(search string) []byte {
	held := func(token string) bool {
		return len(token) <= len(search) && Unguessable(token) && strings.Contains(search, strings.ToLower(token))
	}
	text, at := make([]byte, 0, len(m.Text)), 0
	for _, secret := range m.Secrets {
		if held(m.Text[secret.Start:secret.End]) {
			continue
		}
		text, at = append(text, m.Text[at:secret.Start]...), secret.End
		hidden := []byte{0}
		for _, token := range tokensIn(m.Text[secret.Start:secret.End]) { // such as one cookie among several
			if held(token) {
				hidden = append(append(hidden, token...), 0)
			}
		}
		text = append(text, hidden...)
	}
	return append(text, m.Text[at:]...)
}

func tokensIn(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r > 0x7f || r == '=' || !isEncoded(byte(r)) })
}

// Unguessable reports text that is, or holds, a token too long and random to be found by trying.
func Unguessable(text string) bool {
	const shortestMixed, shortestRun = 12, 16
	return len(text) >= shortestMixed && scrambled(text) || random(text, shortestRun) || ascii.IsUUID(text)
}

// With adds more places, in any order, to the secrets.
func (m Marked) With(secrets []Range) Marked { return Marked{m.Text, union(m.Secrets, secrets)} }
