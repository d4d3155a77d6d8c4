package pattern

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/redact"
)

// lines is a miner's value in these tests: the indices of the messages.
type lines []int

func newLineMiner() *Miner[lines] {
	return NewMiner(func(dst, src *lines) { *dst = append(*dst, *src...) })
}

func add(m *Miner[lines], i int, message string) {
	value := m.Add([]byte(message))
	*value = append(*value, i)
}

type result struct {
	groups   []Group[lines]
	overflow lines
}

func resultOf(m *Miner[lines]) result {
	groups, overflow := m.Groups()
	for _, g := range groups {
		slices.Sort(*g.Value)
	}
	if overflow == nil {
		return result{groups: groups}
	}
	return result{groups, slices.Sorted(slices.Values(*overflow))}
}

func mine(messages []string) result {
	m := newLineMiner()
	for i, message := range messages {
		add(m, i, message)
	}
	return resultOf(m)
}

func (r result) texts() []string {
	texts := make([]string, len(r.groups))
	for i, g := range r.groups {
		texts[i] = g.Template.String()
	}
	return texts
}

func (r result) equal(other result) bool {
	return slices.Equal(r.overflow, other.overflow) && slices.EqualFunc(r.groups, other.groups, func(a, b Group[lines]) bool {
		return a.Template.String() == b.Template.String() && slices.Equal(*a.Value, *b.Value)
	})
}

func mustParse(t testing.TB, text string) *Template {
	t.Helper()
	template, err := Parse(text)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return template
}

// reparsed gives the templates as another process gets them: through JSON and Parse.
func (r result) reparsed(t testing.TB) []*Template {
	t.Helper()
	var texts []string
	if encoded, err := json.Marshal(r.texts()); err != nil || json.Unmarshal(encoded, &texts) != nil {
		t.Fatalf("the templates do not survive JSON: %q", r.texts())
	}
	templates := make([]*Template, len(texts))
	for i, text := range texts {
		mined := r.groups[i].Template
		if !utf8.ValidString(mined.String()) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Fatalf("%q is not printable", text)
		}
		if hidden := redact.Text(text); hidden != text {
			t.Fatalf("redaction turns %q into %q", text, hidden)
		}
		if templates[i] = mustParse(t, text); templates[i].String() != mined.String() || templates[i].ID() != mined.ID() {
			t.Fatalf("%q is read back as %q", mined, templates[i])
		}
	}
	return templates
}

// checkPartition holds a result to its promise: each message is counted once,
// and matches the template that counted it and no other.
func checkPartition(t testing.TB, messages []string, r result) {
	t.Helper()
	owners, counted := slices.Repeat([]int{-1}, len(messages)), len(r.overflow)
	for g, group := range r.groups {
		counted += len(*group.Value)
		for _, i := range *group.Value {
			owners[i] = g
		}
	}
	if counted != len(messages) {
		t.Fatalf("counted %d of %d messages", counted, len(messages))
	}
	templates := r.reparsed(t)
	forwards := NewSet(templates)
	backwards := slices.Clone(templates)
	slices.Reverse(backwards)
	reversed := NewSet(backwards)
	for i, message := range messages {
		first, last := forwards.Find([]byte(message)), reversed.Find([]byte(message))
		if last >= 0 {
			last = len(templates) - 1 - last
		}
		if first != owners[i] || last != owners[i] || first >= 0 && !templates[first].Match([]byte(message)) {
			name := func(g int) any { return append([]*Template{nil}, templates...)[g+1] }
			t.Fatalf("%q is counted under %q, and matches %q and %q", message, name(owners[i]), name(first), name(last))
		}
	}
}

// checkPredicates compares a template's expression, literals and slots with Match.
func checkPredicates(t testing.TB, template *Template, messages ...string) {
	t.Helper()
	expr, fit := template.Regexp()
	whole := regexp.MustCompile("(?s)^(?:" + expr + ")$")
	for _, message := range messages {
		matches, accepted := template.Match([]byte(message)), whole.MatchString(message)
		if accepted && !matches && fit != Superset || matches && !accepted && fit != Subset {
			t.Fatalf("%q on %q: Match is %v, but %q with fit %d gives %v", template, message, matches, expr, fit, accepted)
		}
		if found := NewSet([]*Template{template}).Find([]byte(message)) == 0; found != matches {
			t.Fatalf("%q on %q: Match is %v, Find %v", template, message, matches, found)
		}
		if !matches {
			continue
		}
		for _, literal := range template.Literals() {
			if !strings.Contains(message, literal) {
				t.Fatalf("%q matches %q, which lacks %q", template, message, literal)
			}
		}
		slots := slices.DeleteFunc(template.Parts(), func(p Part) bool { return !p.Slot || p.Text == emptyText })
		if got := template.Slots([]byte(message)); len(got) != len(slots) {
			t.Fatalf("%q has %d slots, but %q fills %v", template, len(slots), message, got)
		}
	}
}

func TestRepeatedLongMessagesKeepTheirPatterns(t *testing.T) {
	filler := strings.Repeat(" and so on", 10)
	once := slices.Concat(each("sent to %s"+filler, "10.0.0.1|db.example.com"), each("GET %s"+filler, "/a/7|/b"))
	messages := slices.Concat(once, once, once)
	r := mine(messages)
	if checkPartition(t, messages, r); !slices.Equal(r.texts(), mine(once).texts()) {
		t.Errorf("got %q", r.texts())
	}
}
