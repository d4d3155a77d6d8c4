package trace

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/searchops-dev/searchops/core/logs"
)

// notableSkew is more than synchronised clocks differ by.
const notableSkew = 10 * time.Millisecond

// draft is a row before the choice of those to show.
type draft struct {
	Row
	// parent is an index among the drafts, which are in the order of the rows.
	parent int
	// node and line say what the row stands for; one of them is None.
	node, line int
	// weight is the time that the row accounts for.
	weight time.Duration
	// urgency ranks a failure or a line at warn or worse, and is otherwise 0.
	urgency int
}

// folder turns a tree into drafts.
type folder struct {
	*Tree
	events []logs.Event
	start  int64
	// linesOf lists the lines of each node, and under None those of no node.
	linesOf map[int][]int
	// worst holds the highest urgency among each node and its descendants, and
	// critical whether any of them is on the critical path.
	worst    []int
	critical []bool
}

// fold lists the rows of a tree, with siblings that are alike as one. Times count from start.
func fold(t *Tree, events []logs.Event, start int64) []draft {
	f := folder{Tree: t, events: events, start: start, linesOf: map[int][]int{}, worst: make([]int, len(t.Nodes)), critical: make([]bool, len(t.Nodes))}
	for line := range events {
		node := t.LineNodes[line]
		if f.linesOf[node] = append(f.linesOf[node], line); node != None {
			f.worst[node] = max(f.worst[node], urgencyOf(events[line].Level))
		}
	}
	for i, waited := range slices.Backward(t.CriticalPath()) {
		if f.critical[i] = f.critical[i] || waited > 0; Failing(t.Nodes[i].Span) {
			f.worst[i] = max(f.worst[i], failureUrgency)
		}
		if parent := t.Nodes[i].Parent; parent != None {
			f.worst[parent], f.critical[parent] = max(f.worst[parent], f.worst[i]), f.critical[parent] || f.critical[i]
		}
	}
	var rows []draft
	for todo := f.below(None, None); len(todo) > 0; {
		row := todo[len(todo)-1]
		rows, todo = append(rows, row), todo[:len(todo)-1]
		if row.node != None {
			todo = append(todo, f.below(row.node, len(rows)-1)...)
		}
	}
	return rows
}

// The urgencies, mildest first.
const (
	warningUrgency = 1 + iota
	failureUrgency
	errorUrgency
	deepestUrgency
)

func urgencyOf(level logs.Level) int {
	switch {
	case level.Rank() >= logs.Error.Rank():
		return errorUrgency
	case level == logs.Warn:
		return warningUrgency
	}
	return 0
}

// answer is the node that shares a row with a call, or else the node itself.
func (t *Tree) answer(i int) int {
	if callee := t.Nodes[i].Callee; callee == i+1 && t.Nodes[callee].After == t.Nodes[i].After {
		return callee
	}
	return i
}

// below gives the rows directly under a node, the latest first.
func (f *folder) below(node, parent int) []draft {
	type likeness struct {
		service, text string
		urgency       int
		isLine        bool
	}
	var rows []draft
	groups, lines := map[likeness]int{}, f.linesOf[node]
	if node != None && f.answer(node) != node {
		node = f.answer(node)
		lines = slices.Concat(lines, f.linesOf[node])
	}
	add := func(like likeness, row draft) {
		row.parent, row.Count, row.TotalMs = parent, 1, row.Ms
		at, seen := groups[like]
		if !seen {
			groups[like], rows = len(rows), append(rows, row)
			return
		}
		kept, other := rows[at], row
		if row.Ms > kept.Ms {
			kept, other = row, kept
		}
		kept.Count, kept.TotalMs, kept.weight = kept.Count+other.Count, kept.TotalMs+other.TotalMs, kept.weight+other.weight
		kept.Critical = kept.Critical || other.Critical
		rows[at] = kept
	}
	for child := range f.Children(node) {
		row := f.spanRow(child)
		add(likeness{row.Service, row.Name + " " + row.Peer, f.worst[child], false}, row)
	}
	for _, line := range lines {
		row := f.lineRow(line)
		add(likeness{row.Event.Service, withoutValues(row.Line), row.urgency, true}, row)
	}
	slices.SortStableFunc(rows, func(a, b draft) int { return cmp.Compare(a.AtMs, b.AtMs) })
	slices.Reverse(rows)
	return rows
}

func (f *folder) spanRow(i int) draft {
	outer, inner := &f.Nodes[i], &f.Nodes[f.answer(i)]
	row := draft{node: i, line: None, weight: inner.Own, Row: Row{
		Service: inner.Service, Name: Operation(inner.Span), AtMs: Millis(time.Duration(outer.From() - f.start)), Ms: Millis(outer.Duration), OwnMs: Millis(inner.Own),
		Critical: f.critical[i], Failed: Failing(outer.Span) || Failing(inner.Span), Error: cmp.Or(inner.Error, outer.Error),
		Async: outer.Async, Orphan: outer.Orphan, Span: inner.Span,
	}}
	if inner != outer {
		row.GapMs = Millis(outer.Own)
	}
	if f.IsEntry(f.answer(i)) {
		row.weight = outer.Duration
	}
	if f.IsUnanswered(i) {
		row.Peer = outer.Peer
	}
	if status := max(inner.Status, outer.Status); status >= 400 {
		row.Status = status
	}
	if inner.Parent != None && (inner.Shift-f.Nodes[inner.Parent].Shift).Abs() > notableSkew {
		row.SkewMs = Millis(inner.Shift - f.Nodes[inner.Parent].Shift)
	}
	if row.Failed {
		row.urgency = failureUrgency
	}
	return row
}

func (f *folder) lineRow(line int) draft {
	event := f.events[line]
	row := draft{node: None, line: line, urgency: urgencyOf(event.Level), Row: Row{
		Level: event.Level, Line: string(logs.AppendText(nil, []byte(event.Message), []byte(event.Error), nil)), Event: &event,
	}}
	at, node := f.Lines[line].Time, f.LineNodes[line]
	if node == None {
		row.Service = event.Service
	} else {
		n := &f.Nodes[node]
		at, row.weight = max(at, min(at+doubtOf(at), n.End()))+int64(n.Shift), n.Own
	}
	if !event.Time.IsZero() {
		row.AtMs = Millis(time.Duration(at - f.start))
	}
	return row
}

// withoutValues leaves out the words that hold a digit.
func withoutValues(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }), " ")
}

// choose keeps at most limit rows, each under the nearest of its ancestors that is kept.
// Up to half go to problems, and a sixth is saved for other lines if spans would fill it.
func choose(drafts []draft, limit int) []Row {
	markDeepest(drafts)
	order := make([]int, len(drafts))
	for i := range order {
		order[i] = i
	}
	kept, count := make([]bool, len(drafts)), 0
	keep := func(most int, wanted func(*draft) bool) {
		for _, i := range order {
			if d := &drafts[i]; count < most && !kept[i] && wanted(d) {
				kept[i], count = true, count+1
				if d.line != None && d.parent != None && !kept[d.parent] && count < limit {
					kept[d.parent], count = true, count+1
				}
			}
		}
	}
	keep(1, func(d *draft) bool { return d.node != None && !d.Orphan })
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(drafts[b].urgency, drafts[a].urgency) })
	keep((limit+1)/2, func(d *draft) bool { return d.urgency > 0 })
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(drafts[b].weight, drafts[a].weight) })
	keep(limit-limit/6, func(d *draft) bool { return d.node != None })
	keep(limit, func(d *draft) bool { return d.line != None && (d.parent == None || kept[d.parent]) })
	keep(limit, func(d *draft) bool { return d.node != None })

	rows, depthBelow := make([]Row, 0, count), make([]int, len(drafts))
	for i, d := range drafts {
		if d.parent != None {
			d.Depth = depthBelow[d.parent]
		}
		if depthBelow[i] = d.Depth; !kept[i] {
			continue
		}
		if d.TotalMs = Millis(time.Duration(d.TotalMs * float64(time.Millisecond))); d.Count == 1 {
			d.Count, d.TotalMs = 0, 0
		}
		rows, depthBelow[i] = append(rows, d.Row), d.Depth+1
	}
	return rows
}

// markDeepest raises the urgency of the failures that have none below them.
func markDeepest(drafts []draft) {
	failsBelow := make([]bool, len(drafts))
	for i := range slices.Backward(drafts) {
		d := &drafts[i]
		if d.Failed && !failsBelow[i] {
			d.urgency = deepestUrgency
		}
		if d.parent != None && (d.Failed || failsBelow[i]) {
			failsBelow[d.parent] = true
		}
	}
}
