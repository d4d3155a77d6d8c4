package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
)

// The ways in which a clause can be blind to a difference between events.
const (
	blindToValues = "the punctuation and the varying values in its messages"
	blindToOrder  = "the order of words, which its message field does not keep"
	blindToLevel  = "the levels inside its lines"
	blindToField  = "all of a cause or a stack trace"
)

// Clause lets the server count the events of one template.
type Clause struct {
	Query dsl.Object
	// Events are the sampled ones that it takes.
	Events []*Event
	// Level is that of the events whose level the server does not know, and failing those of any.
	Level        logs.Level
	levelUnknown bool

	// tests has one for each of Input.Fields.
	tests []*test
	blind string
	// template is the group's as it was, and sound is set when the clause matches only its events.
	template *pattern.Template
	sound    bool
	// cheap matches the clause's events and maybe others, without a regexp.
	cheap dsl.Object
	// marker is set if the probe of the message leaves only events that match exactly one clause's.
	marker dsl.Object
}

// test is what a clause asks of one field, as the server runs it and as it is predicted here.
type test struct {
	query dsl.Object
	holds func(*Event) bool
	// whole is set when the test matches whole values, and blind when it cannot tell all texts apart.
	whole *pattern.Template
	blind string
	// required holds the words that the test asks for, longest first, and
	// vocabulary every word that its events are known to have.
	required   []string
	vocabulary wordSet
	// hex is set when the events hold ids whose letters can look like a word.
	hex bool
}

// options says which kinds of clause will do. The zero value takes only the sound ones.
type options struct {
	// words allows those that cannot see punctuation and values, and blind those that miss more.
	words, blind bool
	// rough clauses go by words wherever there are some, and are not probed for look-alikes.
	rough bool
	// unordered leaves phrases out.
	unordered bool
}

// Group is the one that the clause's events have come to be in.
func (c *Clause) Group() *Group { return c.Events[0].Group }

// Candidates matches the clause's events and maybe others, at less cost than a regexp.
func (c *Clause) Candidates() dsl.Object { return c.cheap }

// WholeExample gives the message of one of the clause's events, if it matches whole messages.
func (c *Clause) WholeExample() (message string, ok bool) {
	return c.Events[0].Stored[0], c.tests[0].whole != nil
}

func (c *Clause) seenWords() wordSet {
	seen := wordSet{}
	for _, e := range fewOfEach(c.Events) {
		maps.Copy(seen, e.wordsIn(0).set)
	}
	return seen
}

func (c *Clause) whole() bool {
	return !slices.ContainsFunc(c.tests, func(t *test) bool { return t.vocabulary != nil })
}

func (c *Clause) holds(e *Event) bool {
	return !slices.ContainsFunc(c.tests, func(t *test) bool { return !t.holds(e) })
}

// takes predicts whether the server will count an event of the clause's template under it.
func (c *Clause) takes(e *Event) bool {
	for field, t := range c.tests {
		if t.vocabulary == nil {
			continue
		}
		for word := range e.wordsIn(field).set {
			if probed(word) && !t.vocabulary[word] && !hexWord(word) {
				return false
			}
		}
	}
	return c.holds(e) && (!e.missed || !c.whole())
}

// split reports that later mining put the clause's events in several groups.
func (c *Clause) split() bool {
	return c.Group().Template == nil || slices.ContainsFunc(c.Events, func(e *Event) bool { return e.Group != c.Group() })
}

func (c *Clause) exact() bool { return c.sound && !c.split() && c.Group().Template.Covers(c.template) }

func (c *Clause) stale() bool { return c.split() || c.sound && !c.exact() }

// clause gives the best one for the sampled events of a template, or nil if they must be read.
func (in Input) clause(events []*Event, o options) *Clause {
	if slices.ContainsFunc(events, func(e *Event) bool { return e.MustRead }) {
		return nil
	}
	c := &Clause{Events: alike(events), template: events[0].Group.Template}
	for field := range in.Fields {
		c.tests = append(c.tests, in.test(field, c, o))
	}
	c.Events = slices.DeleteFunc(c.Events, func(e *Event) bool { return !c.holds(e) || !hasPhrases(e.Stored[0], in.Searched) })
	if len(c.Events) == 0 || !slices.ContainsFunc(c.tests, func(t *test) bool { return t.whole != nil || len(t.required) > 0 }) || !c.seesTemplate() {
		return nil
	}
	c.Level = c.Events[0].Level
	for _, e := range c.Events {
		if e.LevelUnknown {
			c.Level, c.levelUnknown = e.Level, true
		}
		if e.LevelApart {
			c.blind = blindToLevel
		}
	}
	for _, t := range c.tests {
		if t.blind != "" {
			c.blind = t.blind
		}
	}
	if c.sound = c.isSound(); !c.sound && !o.words || c.blind != "" && !o.blind {
		return nil
	}
	barred, clean := in.rivals(c, o)
	if !clean {
		return nil
	}
	c.Query = dsl.Without(dsl.All(dsl.Map(c.tests, func(t *test) dsl.Object { return t.query })...), barred)
	c.cheap = c.Query
	if chunks, words := Chunks(c.template), in.Fields[0].Words; c.sound && words != "" && len(chunks) >= minTelling && c.onlyMessage() {
		c.cheap = dsl.AllWords(words, strings.Join(chunks, " "))
	}
	return c
}

// alike keeps the largest set of events that have a value in the same fields.
func alike(events []*Event) []*Event {
	sets := map[string][]*Event{}
	var largest []*Event
	for _, e := range events {
		var key []byte
		for _, stored := range e.Stored {
			key = append(key, byte(min(len(stored), 1)))
		}
		if sets[string(key)] = append(sets[string(key)], e); len(sets[string(key)]) > len(largest) {
			largest = sets[string(key)]
		}
	}
	return largest
}

func (c *Clause) onlyMessage() bool {
	return !slices.ContainsFunc(c.Events, func(e *Event) bool { return !e.Plain || strings.Join(e.Stored[1:], "") != "" })
}

// isSound reports that the whole values which the clause asks for, joined as an event's text is, fit its template.
func (c *Clause) isSound() bool {
	var parts []string
	for _, t := range c.tests {
		if t.whole != nil {
			parts = append(parts, t.whole.String())
		}
	}
	if !c.whole() || c.blind != "" || slices.ContainsFunc(c.Events, func(e *Event) bool { return !e.Plain }) {
		return false
	}
	joined, err := pattern.Parse(strings.Join(parts, ": "))
	return err == nil && c.template.Covers(joined)
}

// seesTemplate is false when a template for the stored values has a slot where the event's own has a word.
func (c *Clause) seesTemplate() bool {
	literals := literalWords(c.template)
	for field, t := range c.tests {
		if t.whole != nil && t.whole != c.template && !literalWords(t.whole).hasAll(shared(literals, c.Events, field)) {
			return false
		}
	}
	return true
}

// test picks the best way to ask for what a clause's events have in one field.
func (in Input) test(field int, c *Clause, o options) *test {
	f := in.Fields[field]
	if c.Events[0].Stored[field] == "" {
		return in.absentTest(field)
	}
	byWords := f.Words != "" && o.words && (in.Expensive || o.rough)
	if byWords && o.rough && field == 0 {
		return in.wordTest(field, c, o)
	}
	if whole := in.wholeTest(field, c, byWords); whole != nil {
		return whole
	}
	if byWords {
		return in.wordTest(field, c, o)
	}
	return in.pieceTest(field, c)
}

// absentTest asks that a field has no value.
func (in Input) absentTest(field int) *test {
	f := in.Fields[field]
	t := &test{query: dsl.Not(f.Exists()), holds: func(e *Event) bool { return e.Stored[field] == "" }}
	if in.Overlooks && f.Words == "" {
		t.blind, t.holds = blindToField, func(e *Event) bool {
			return e.Stored[field] == "" || !f.Searchable() || len(e.Stored[field]) > dsl.UsualIgnoreAbove
		}
	}
	return t
}

// pieceTest is the last resort. It looks for some of the template's literals in a keyword, and sees nothing else of it.
func (in Input) pieceTest(field int, c *Clause) *test {
	f := in.Fields[field]
	pieces := slices.DeleteFunc(slices.Clone(c.template.Literals()), func(piece string) bool {
		return f.Whole == "" || field == 0 || !in.Expensive || len(piece) <= len("at") || len(piece) > dsl.MaxWildcard-2 ||
			slices.ContainsFunc(c.Events, func(e *Event) bool { return !strings.Contains(e.Stored[field], piece) })
	})
	pieces = pieces[:min(len(pieces), maxPieces)]
	return &test{
		query: f.Within(dsl.All(dsl.Map(pieces, func(piece string) dsl.Object { return f.Like(f.Whole, "", piece, "") })...)),
		holds: func(e *Event) bool {
			return !slices.ContainsFunc(pieces, func(piece string) bool { return !strings.Contains(e.Stored[field], piece) })
		},
		blind: blindToField,
	}
}

// wholeTest matches the field's whole value. It gives nil where that would miss all
// of the events, or many for which their words can be asked instead.
func (in Input) wholeTest(field int, c *Clause, byWords bool) *test {
	f, template := in.Fields[field], c.template
	if f.Whole == "" {
		return nil
	}
	if !c.onlyMessage() {
		template = commonest(c.Events, field)
	}
	missed := 0
	for _, e := range c.Events {
		if stored := e.Stored[field]; template == nil || e.missed || f.Words != "" && len(stored) > dsl.UsualIgnoreAbove || !template.Match([]byte(stored)) {
			missed++
		}
	}
	if missed == len(c.Events) || missed >= minSampled && byWords {
		return nil
	}
	first := c.Events[0].Stored[field]
	if !slices.ContainsFunc(template.Parts(), func(part pattern.Part) bool { return part.Slot }) && !slices.ContainsFunc(c.Events, func(e *Event) bool { return e.Stored[field] != first }) {
		return &test{query: f.Within(dsl.Terms(f.Whole, first)), whole: template, holds: func(e *Event) bool { return e.Stored[field] == first }}
	}
	var phrases [][]string
	if field == 0 {
		phrases = in.Searched
	}
	query := WholeMatch(f, template, phrases...)
	if !in.Expensive || dsl.IsNothing(query) {
		return nil
	}
	return &test{query: query, whole: template, holds: func(e *Event) bool {
		return template.Match([]byte(e.Stored[field])) && hasPhrases(e.Stored[field], phrases)
	}}
}

// commonest mines the stored values of a field, and gives the template that most of them have.
func commonest(events []*Event, field int) *pattern.Template {
	miner := pattern.NewMiner(func(dst, src *int) { *dst += *src })
	for _, e := range events {
		*miner.Add([]byte(e.Stored[field]))++
	}
	groups, _ := miner.Groups()
	if len(groups) == 0 {
		return nil
	}
	return slices.MaxFunc(groups, func(a, b pattern.Group[int]) int { return *a.Value - *b.Value }).Template
}

// WholeMatch matches only values of the template, though maybe not all of them,
// by a regexp on the keyword. It is Nothing where the field allows no such clause.
// The values must also hold one phrase of each list, in any letter case.
func WholeMatch(field mapping.Field, template *pattern.Template, phrases ...[]string) dsl.Object {
	expression, fit := template.Regexp()
	flags := "NONE"
	for _, either := range phrases {
		expression, flags = expression+"&.*("+dsl.AnyFolded(either)+").*", "INTERSECTION"
	}
	if field.Whole == "" || fit == pattern.Superset || len(expression) > dsl.MaxRegexp || len(template.String()) > maxRegexpTemplate {
		return dsl.Nothing()
	}
	return field.Within(dsl.Regexp(field.Whole, expression, flags))
}

// hasPhrases reports that a text has a phrase of each list, in any letter case.
func hasPhrases(text string, lists [][]string) bool {
	return !slices.ContainsFunc(lists, func(either []string) bool {
		return !slices.ContainsFunc(either, func(phrase string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(phrase)) })
	})
}

// rivals keeps out the sampled events of other groups or levels that the clause would take,
// each group by one word of its own. It reports whether that worked for all of them.
func (in Input) rivals(c *Clause, o options) (barred dsl.Object, clean bool) {
	var rivals []*Group
	intruders := map[*Group][]*Event{}
	for _, e := range in.Sample {
		if (e.Group != c.Group() || e.LevelUnknown && c.levelUnknown && e.Level != c.Level && !o.rough) && c.holds(e) {
			if intruders[e.Group] == nil {
				rivals = append(rivals, e.Group)
			}
			intruders[e.Group] = append(intruders[e.Group], e)
		}
	}
	words := make([][]string, len(in.Fields))
	for _, rival := range rivals {
		field, word := in.telling(c, intruders[rival])
		if word == "" {
			return nil, false
		}
		words[field] = append(words[field], word)
	}
	var clauses []dsl.Object
	for field, f := range in.Fields {
		clauses = append(clauses, f.Within(dsl.Terms(f.Words, slices.Compact(slices.Sorted(slices.Values(words[field])))...)))
	}
	return dsl.Any(clauses...), true
}

// telling finds a word that all the events of a rival have and none of the clause's.
func (in Input) telling(c *Clause, rival []*Event) (field int, word string) {
	candidates := literalWords(rival[0].Group.Template).add(rival[0].Level.Words()...)
	for field, f := range in.Fields {
		for _, word := range shared(candidates, rival, field) {
			if f.Words != "" && !slices.ContainsFunc(c.Events, func(e *Event) bool { return e.wordsIn(field).set[word] }) {
				return field, word
			}
		}
	}
	return 0, ""
}
