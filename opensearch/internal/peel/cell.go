package peel

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
)

// Cell is a clause under which the server counts the events of one template.
type Cell struct {
	Part   *Part
	Group  *Group
	Clause dsl.Object
	// Marker is a cheaper clause that every event of the cell matches, and events of other cells rarely.
	Marker dsl.Object
	// Whole is set when the clause matches whole messages, not words.
	Whole bool

	template  *pattern.Template
	witnesses []*witness
	// required holds the words that the clause asks of the message, longest
	// first, and vocabulary every word that its events are known to have.
	required   []string
	vocabulary wordSet
	markedBy   string
	// runs holds the phrases that the clause asks for.
	runs []string
	// hex is set when the events hold ids whose letters can look like a word.
	hex bool
}

// Witnesses lists the sampled events of the cell.
func (c *Cell) Witnesses() []*Row {
	rows := make([]*Row, len(c.witnesses))
	for i, w := range c.witnesses {
		rows[i] = w.Row
	}
	return rows
}

// Candidates matches the cell's events and maybe others, at less cost than a regexp.
func (c *Cell) Candidates() dsl.Object {
	words, chunks := c.Part.Layout.Role(logs.RoleMessage).Words, Chunks(c.template)
	if !c.Whole || words == "" || len(chunks) < minTelling {
		return c.Clause
	}
	return dsl.AllWords(words, strings.Join(chunks, " "))
}

// Example is the message of one of the cell's events.
func (c *Cell) Example() string { return c.witnesses[0].message }

// plan is a set of cells with the clause for what they leave.
type plan struct {
	cells   []*Cell
	residue dsl.Object
	// gain is the share of the latest sample that the cells are expected to take.
	gain float64
}

// cells makes a cell for each of the part's most frequent templates.
func (r *run) cells(p *Part) []*Cell {
	var cells []*Cell
	for _, witnesses := range p.frequent() {
		cell := r.cell(p, witnesses)
		if cell != nil && len(cells) < maxCells {
			cells = append(cells, cell)
		}
	}
	return cells
}

// plan takes as many cells as fit in one query.
func (r *run) plan(p *Part) plan {
	cells := r.cells(p)
	room := maxClauses - dsl.Leaves(p.Scope)
	residue := p.residueOf(cells)
	for len(cells) > 0 && dsl.Leaves(residue) > room {
		cells = cells[:len(cells)*9/10]
		residue = p.residueOf(cells)
	}
	taken := 0
	for _, w := range p.latest {
		if at := slices.IndexFunc(cells, func(c *Cell) bool { return c.Group == w.group }); at >= 0 && cells[at].takes(w) {
			taken++
		}
	}
	return plan{cells, residue, float64(taken) / float64(max(len(p.latest), 1))}
}

// frequent groups the witnesses by template. Those from earlier samples, which
// stand for more events, come first.
func (p *Part) frequent() [][]*witness {
	if p.Extra.Path != "" {
		return nil
	}
	byGroup := map[*Group][]*witness{}
	counted := map[*Group]int{}
	for _, w := range p.witnesses {
		if w.group.Template != nil {
			byGroup[w.group] = append(byGroup[w.group], w)
		}
	}
	for i, cell := range p.Cells {
		counted[cell.witnesses[0].group] = len(p.Cells) - i
	}
	maps.DeleteFunc(byGroup, func(_ *Group, witnesses []*witness) bool { return len(witnesses) < minWitnesses })
	return slices.SortedFunc(maps.Values(byGroup), func(a, b []*witness) int {
		x, y := a[0].group, b[0].group
		return cmp.Or(counted[y]-counted[x], len(b)-len(a), x.Class-y.Class, strings.Compare(x.Template.String(), y.Template.String()))
	})
}

// takes predicts whether the server will count a witness of the cell's template under it.
func (c *Cell) takes(w *witness) bool {
	if c.Whole {
		return !w.eluded
	}
	for word := range w.messageWords() {
		if !c.Part.Unprobed && probed(word) && !c.vocabulary[word] && !hexWord(word) {
			return false
		}
	}
	return true
}

// WholeMatch matches only events of the template, though maybe not all of them,
// by a regexp on the keyword. It is Nothing where the layout allows no such clause.
func WholeMatch(l *layout.Layout, template *pattern.Template) dsl.Object {
	message := l.Role(logs.RoleMessage)
	expression, fit := template.Regexp()
	if message.Whole == "" || fit == pattern.Superset || len(expression) > maxRegexp || len(template.String()) > maxRegexpTemplate {
		return dsl.Nothing()
	}
	return dsl.Without(dsl.Regexp(message.Whole, expression, "NONE"), hasStack(l))
}

// cell gives the best clause for a template, or nil if its events must be read.
func (r *run) cell(p *Part, witnesses []*witness) *Cell {
	whole := r.wholeCell(p, witnesses)
	// A regexp could take events of another class unseen, and costs more than an unprobed count is worth.
	if whole != nil && r.Class == nil && (!r.Rough || !p.Unprobed) {
		return whole
	}
	if r.few() && !p.Unprobed {
		return nil
	}
	if whole == nil && witnesses[0].wrapped && p.Layout.Role(logs.RoleMessage).Words == "" && !r.call.Frugal {
		return r.lineCell(p, witnesses)
	}
	worded, clean := r.wordCell(p, witnesses)
	switch {
	case clean:
		return worded
	case whole == nil && p.Unprobed:
		return worded
	}
	return whole
}

// wholeCell gives nil where a regexp would miss many of the events or take others.
func (r *run) wholeCell(p *Part, witnesses []*witness) *Cell {
	group, missed := witnesses[0].group, 0
	for _, w := range witnesses {
		if w.eluded || w.wrapped || w.stack != "" {
			missed++
		}
	}
	hasWords := p.Layout.Role(logs.RoleMessage).Words != ""
	if r.call.Frugal || missed >= minWitnesses && (hasWords || missed == len(witnesses)) {
		return nil
	}
	clause := WholeMatch(p.Layout, group.Template)
	if dsl.IsNothing(clause) || slices.ContainsFunc(p.witnesses, func(w *witness) bool {
		return (w.group.Class != group.Class || w.group != group && w.stack != "" && w.mayHideStack()) && group.Template.Match([]byte(w.message))
	}) {
		return nil
	}
	return &Cell{Part: p, Group: group, Clause: clause, Whole: true, template: group.Template, witnesses: witnesses}
}

// wordCell asks for the template's words that every witness has. It is clean if
// that tells the template from all others that were seen.
func (r *run) wordCell(p *Part, witnesses []*witness) (cell *Cell, clean bool) {
	field, group := p.Layout.Role(logs.RoleMessage).Words, witnesses[0].group
	if field == "" || r.call.Frugal && !p.Unprobed {
		return nil, false
	}
	literals := literalWords(group.Template)
	cell = &Cell{Part: p, Group: group, template: group.Template, witnesses: witnesses}
	if cell.required = shared(literals, witnesses, (*witness).messageWords); len(cell.required) == 0 {
		return nil, false
	}
	cell.learn(literals)
	stack := cell.stackTest(literals, r.call.Frugal)
	order := dsl.Everything()
	if p.Layout.Role(logs.RoleMessage).Phrases && !p.Unprobed && !r.call.NoPositions {
		order = cell.inOrder(field)
	}
	barred, ok := cell.barred(stack)
	cell.Clause = dsl.Without(dsl.All(dsl.AllWords(field, strings.Join(cell.required, " ")), order, stack.clause), barred)
	return cell, ok && !stack.blind
}

// learn gathers the literals and the words that recur in slots, such as a mail domain.
func (c *Cell) learn(literals wordSet) {
	seen := map[string]int{}
	for _, w := range c.witnesses {
		for word := range w.messageWords() {
			seen[word]++
			c.hex = c.hex || hexID(word)
		}
	}
	c.vocabulary = wordSet{}
	var inSlots []string
	for word, count := range seen {
		if literals[word] {
			c.vocabulary[word] = true
		} else if count > 1 && probed(word) && !hexWord(word) {
			inSlots = append(inSlots, word)
		}
	}
	slices.SortFunc(inSlots, func(a, b string) int { return cmp.Or(seen[b]-seen[a], strings.Compare(a, b)) })
	for _, word := range inSlots[:min(len(inSlots), maxSlotWords)] {
		c.vocabulary[word] = true
	}
}

// barred keeps out the other templates whose events have all the cell's words,
// each by one word of its own. It reports whether that worked for all of them.
func (c *Cell) barred(stack stackCondition) (dsl.Object, bool) {
	var rivals []*Group
	intruders := map[*Group][]*witness{}
	for _, w := range c.Part.witnesses {
		if w.group != c.Group && w.messageWords().hasAll(c.required) && w.hasRuns(c.runs...) && stack.holds(w) {
			if intruders[w.group] == nil {
				rivals = append(rivals, w.group)
			}
			intruders[w.group] = append(intruders[w.group], w)
		}
	}
	var words []string
	ok := true
	for _, rival := range rivals {
		candidates := literalWords(rival.Template)
		if first := intruders[rival][0]; first.wrapped && rival.Class != c.Group.Class {
			candidates = wordSet{}.add(first.Level().Words()...) // the level stands outside the template
		}
		own := shared(candidates, intruders[rival], (*witness).messageWords)
		at := slices.IndexFunc(own, func(word string) bool {
			return !slices.ContainsFunc(c.witnesses, func(w *witness) bool { return w.messageWords()[word] })
		})
		if at >= 0 {
			words = append(words, own[at])
		}
		ok = ok && at >= 0
	}
	if len(words) == 0 {
		return dsl.Nothing(), ok
	}
	slices.Sort(words)
	return dsl.AnyWord(c.Part.Layout.Role(logs.RoleMessage).Words, strings.Join(slices.Compact(words), " ")), ok
}
