package trace

import (
	"cmp"
	"slices"
)

// The places before the first and after the last thing that a span does. Lines
// and children are followed apart, each from a beginning of their own: a line's
// time often lags, so their order among each other says little.
const (
	BeginCalls int32 = -1 - iota
	BeginLines
	End
	// NoSpan is the Within of a step between lines that belong to no span.
	NoSpan
)

// Step is a move from one place to the next, within a span of an operation.
// All three are numbers from Places, or the constants above.
type Step struct {
	Within, From, To int32
	// Again is set when the step before also came from From. Without it, doing
	// something once that used to be done twice would take no new step.
	Again bool
}

// position is where a chain of lines or of children has got to.
type position struct {
	place int32
	again bool
}

// moveTo gives the step to a place, and takes it.
func (p *position) moveTo(within, place int32) Step {
	step := Step{within, p.place, place, p.again}
	*p = position{place, place == p.place}
	return step
}

// Taken is a step as one request took it.
type Taken struct {
	Step
	// Node is the span that the step is within, and Line the line that it leads to, or
	// the last one if it ends a chain without a span. Each may be None.
	Node, Line int
}

// Walker lists the steps of many requests in the same memory.
type Walker struct {
	Places Places
	// Coarse services are followed each by itself in a request without spans.
	Coarse Coarse
	// Operations holds the place of each node of the tree that was last walked.
	Operations []int32

	steps  []Taken
	lines  []int
	frames []frame
}

// frame is a span that the walk is inside of.
type frame struct {
	node               int
	lastCall, lastLine position
	// lines are those of the span that are still to come; without a span, the last one.
	lines []int
}

// Steps lists a request's steps in the order that it took them, going into each
// child in turn. A call counts as the operation that answered it. Without spans,
// the lines of each service form a chain. The result is valid until the next call.
func (w *Walker) Steps(t *Tree) []Taken {
	w.steps, w.Operations, w.lines = w.steps[:0], w.Operations[:0], w.lines[:0]
	for i := range t.Nodes {
		w.Operations = append(w.Operations, w.Places.OfSpan(t.Nodes[i].Span))
	}
	for i := range t.Lines {
		if t.Lines[i].Pattern != nil && (t.LineNodes[i] != None || len(t.Nodes) == 0) {
			w.lines = append(w.lines, i)
		}
	}
	if len(t.Nodes) == 0 {
		w.chains(t)
		return w.steps
	}
	slices.SortStableFunc(w.lines, func(a, b int) int { return cmp.Compare(t.LineNodes[a], t.LineNodes[b]) })
	lines := w.lines
	for i := range t.Nodes {
		w.leaveUntil(t, t.Nodes[i].Parent)
		if len(w.frames) > 0 {
			w.enter(t, &w.frames[len(w.frames)-1], i)
		}
		own := 0
		for own < len(lines) && t.LineNodes[lines[own]] == i {
			own++
		}
		w.frames, lines = append(w.frames, frame{i, position{place: BeginCalls}, position{place: BeginLines}, lines[:own]}), lines[own:]
	}
	w.leaveUntil(t, None)
	return w.steps
}

// chains follows the lines that have a known order among each other together.
func (w *Walker) chains(t *Tree) {
	apart := func(line int) string {
		if service := t.Lines[line].Service; w.Coarse[service] {
			return service
		}
		return ""
	}
	slices.SortStableFunc(w.lines, func(a, b int) int { return cmp.Compare(apart(a), apart(b)) })
	for from, to := 0, 1; to <= len(w.lines); to++ {
		if to == len(w.lines) || apart(w.lines[to]) != apart(w.lines[from]) {
			w.chain(t, w.lines[from:to])
			from = to
		}
	}
}

// chain follows lines without spans. A service is taken to be done with its part when one that logged before it logs again.
func (w *Walker) chain(t *Tree, lines []int) {
	leave := func(keep int) {
		for _, f := range slices.Backward(w.frames[keep:]) {
			w.steps = append(w.steps, Taken{f.lastLine.moveTo(NoSpan, End), None, f.lines[0]})
		}
		w.frames = w.frames[:keep]
	}
	for i, line := range lines {
		at := slices.IndexFunc(w.frames, func(f frame) bool { return w.Places.List[f.lastLine.place].Service == t.Lines[line].Service })
		if at < 0 {
			if len(w.frames) == maxVisits {
				leave(0)
			}
			at, w.frames = len(w.frames), append(w.frames, frame{lastLine: position{place: BeginLines}})
		}
		leave(at + 1)
		f, place := &w.frames[at], w.Places.OfLine(&t.Lines[line])
		w.steps = append(w.steps, Taken{f.lastLine.moveTo(NoSpan, place), None, line})
		f.lines = lines[i : i+1]
	}
	leave(0)
}

// enter takes the step to a child, after those to the lines before it.
func (w *Walker) enter(t *Tree, parent *frame, child int) {
	for len(parent.lines) > 0 && t.Lines[parent.lines[0]].Time+int64(t.Nodes[parent.node].Shift) <= t.Nodes[child].From() {
		w.nextLine(t, parent)
	}
	if t.Nodes[parent.node].Callee != None || t.Nodes[child].Async {
		return
	}
	place := w.Operations[child]
	if callee := t.Nodes[child].Callee; callee != None {
		place = w.Operations[callee]
	}
	w.steps = append(w.steps, Taken{parent.lastCall.moveTo(w.Operations[parent.node], place), parent.node, None})
}

func (w *Walker) nextLine(t *Tree, f *frame) {
	place := w.Places.OfLine(&t.Lines[f.lines[0]])
	w.steps = append(w.steps, Taken{f.lastLine.moveTo(w.Operations[f.node], place), f.node, f.lines[0]})
	f.lines = f.lines[1:]
}

// leaveUntil ends the open spans inside a node, innermost first.
func (w *Walker) leaveUntil(t *Tree, node int) {
	for len(w.frames) > 0 && w.frames[len(w.frames)-1].node != node {
		f := &w.frames[len(w.frames)-1]
		for len(f.lines) > 0 {
			w.nextLine(t, f)
		}
		if len(t.Lines) > 0 {
			w.steps = append(w.steps, Taken{f.lastLine.moveTo(w.Operations[f.node], End), f.node, None})
		}
		if t.Nodes[f.node].Callee == None {
			w.steps = append(w.steps, Taken{f.lastCall.moveTo(w.Operations[f.node], End), f.node, None})
		}
		w.frames = w.frames[:len(w.frames)-1]
	}
}
