// Package pattern turns messages into templates. It is pure: no I/O, no clock.
package pattern

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/fault"
)

// Template is a message with its variable parts replaced by named slots.
type Template struct {
	text    string
	parts   []Part
	expr    string
	matcher *regexp.Regexp
}

// Part is a piece of a template: literal text, or a slot such as "<ip>".
type Part struct {
	Text string
	Slot bool
}

// Slot is the text that a message has in one slot. Name has no brackets.
type Slot struct{ Name, Value string }

// Fit says how a regular expression relates to Match.
type Fit int

// The fits.
const (
	// Exact accepts the same messages as Match.
	Exact Fit = iota
	// Subset accepts only messages that Match accepts, but may miss some.
	Subset
	// Superset accepts every message that Match accepts, and maybe others.
	Superset
)

// Parse reads a template as String prints it.
func Parse(text string) (*Template, error) {
	if text == "" {
		return nil, fault.New(fault.InvalidParameter, "the pattern is empty").WithHint("Copy one from `searchops patterns`.")
	}
	return build(text), nil
}

func build(text string) *Template {
	t := &Template{text: text}
	for i, literal := range strings.Split(text, "<id>") {
		if i > 0 {
			t.parts = append(t.parts, Part{"<id>", true})
			t.expr += `([-.@/A-Za-z0-9]*[0-9][-.@/A-Za-z0-9]*)`
		}
		if literal != "" {
			t.parts = append(t.parts, Part{Text: literal})
			t.expr += strings.NewReplacer(`"`, `\"`, "<", `\<`, "@", `\@`, "#", `\#`, "&", `\&`, "~", `\~`).Replace(regexp.QuoteMeta(strings.ToValidUTF8(literal, "\ufffd")))
		}
	}
	t.matcher = regexp.MustCompile("^" + t.expr + "$")
	return t
}

// String gives the template as users see and type it.
func (t *Template) String() string { return t.text }

// ID is a short, stable hash of the template.
func (t *Template) ID() string {
	sum := sha256.Sum256([]byte(t.text))
	return hex.EncodeToString(sum[:6])
}

// Match reports whether the message is one of the template's.
func (t *Template) Match(message []byte) bool { return t.matcher.Match(message) }

// Slots gives the message's value for each slot, or nil if it does not match.
func (t *Template) Slots(message []byte) []Slot {
	var slots []Slot
	for i, value := range t.matcher.FindSubmatch(message) {
		if i > 0 {
			slots = append(slots, Slot{"id", string(value)})
		}
	}
	return slots
}

// Parts gives the pieces that, joined, make String.
func (t *Template) Parts() []Part { return slices.Clone(t.parts) }

// Literals gives substrings that every matching message contains, in order.
func (t *Template) Literals() []string {
	var literals []string
	for _, part := range t.parts {
		if !part.Slot {
			literals = append(literals, strings.Fields(part.Text)...)
		}
	}
	return literals
}

// Regexp gives an expression for whole messages, without anchors, that Lucene
// and RE2 (with the s flag) read alike.
func (t *Template) Regexp() (string, Fit) { return t.expr, Exact }

// Set finds a message's template among many.
type Set struct{ templates []*Template }

// NewSet indexes templates.
func NewSet(templates []*Template) *Set { return &Set{slices.Clone(templates)} }

// Find gives the index of the first template that matches, or -1.
func (s *Set) Find(message []byte) int {
	return slices.IndexFunc(s.templates, func(t *Template) bool { return t.Match(message) })
}
