package trace

import (
	"cmp"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// measure fills in what follows from the nodes' times. A parent comes before its children.
func (t *Tree) measure() {
	for i := range t.Nodes {
		n := &t.Nodes[i]
		n.Callee = t.callee(i)
		covered, busyUntil := int64(0), n.From()
		for c := range t.Children(i) {
			child := &t.Nodes[c]
			child.Shift = n.Shift
			if child.Service != n.Service || child.Instance != n.Instance {
				child.Shift += skew(n, child, c == n.Callee)
			}
			child.Async = child.Kind == logs.Consumer || n.Kind == logs.Producer || child.From() > n.To()
			if end := min(child.To(), n.To()); !child.Async && end > busyUntil {
				covered, busyUntil = covered+end-max(child.From(), busyUntil), end
			}
		}
		n.Own = n.Duration - time.Duration(covered)
		if n.Callee != None && i > 0 {
			t.Nodes[i-1].unwrap(n)
		}
	}
}

// unwrap takes a call out of the own time of the childless span before it, if the
// two all but coincide. Reactive frameworks record a handler and the call that it
// waits for as siblings.
func (n *Node) unwrap(call *Node) {
	if n.Parent != call.Parent || n.Parent == None || n.Kind == logs.Client || n.Service != call.Service {
		return
	}
	const tenth = 10
	apart := time.Duration(call.From() - n.From() + max(n.To()-call.To(), call.To()-n.To()))
	if apart < n.Duration/tenth {
		n.Wraps, n.Own = true, n.Duration-time.Duration(min(n.To(), call.To())-max(n.From(), call.From()))
	}
}

// callee finds the child that answered a call. Where the tracer names no kinds,
// a call is a span inside a service whose only child is in another.
func (t *Tree) callee(i int) int {
	n := &t.Nodes[i]
	unnamed := n.Kind == "" && n.After > i+1 && t.Nodes[i+1].After == n.After && !t.IsEntry(i)
	if n.Kind != logs.Client && !unnamed {
		return None
	}
	for c := range t.Children(i) {
		if child := &t.Nodes[c]; child.Kind == logs.Server || child.Service != n.Service && child.Kind != logs.Consumer {
			return c
		}
	}
	return None
}

// skew is how far a child on another host must move to be where it can have been.
// No child starts before its parent, and the answer to a call that succeeded does
// not end after it. Such an answer is put in the middle of the call.
func skew(parent, child *Node, answers bool) time.Duration {
	early, slack := time.Duration(parent.From()-child.From()), parent.Duration-child.Duration
	switch {
	case answers && slack >= 0 && (early > 0 || child.To() > parent.To() && !parent.Failed):
		return early + slack/2
	case early > 0:
		return early
	}
	return 0
}

// CriticalPath gives, for each node, how much of the root's duration was spent
// waiting for that node alone. The times add up to the root's duration. Going
// back from the end of a span, the child that finished last is what it waited for.
func (t *Tree) CriticalPath() []time.Duration {
	waited, root := make([]time.Duration, len(t.Nodes)), t.Root()
	if root == None {
		return waited
	}
	type stretch struct {
		node     int
		from, to int64
	}
	var children []int
	for todo := []stretch{{root, t.Nodes[root].From(), t.Nodes[root].To()}}; len(todo) > 0; {
		s := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		children = slices.AppendSeq(children[:0], t.Children(s.node))
		slices.SortStableFunc(children, func(a, b int) int { return cmp.Compare(t.Nodes[b].To(), t.Nodes[a].To()) })
		for _, c := range children {
			from, to := max(t.Nodes[c].From(), s.from), min(t.Nodes[c].To(), s.to)
			if !t.Nodes[c].Async && !t.Nodes[c].Wraps && from < to {
				waited[s.node] += time.Duration(s.to - to)
				todo, s.to = append(todo, stretch{c, from, to}), from
			}
		}
		waited[s.node] += time.Duration(s.to - s.from)
	}
	return waited
}

// Failing reports whether a span failed, by its tracer's word or by a 5xx status.
func Failing(span *logs.Span) bool { return span.Failed || span.Status >= 500 }

// DeepestFailures lists the failing nodes that have no failing descendant.
func (t *Tree) DeepestFailures() []int {
	var deepest []int
	next := len(t.Nodes)
	for i := range slices.Backward(t.Nodes) {
		if Failing(t.Nodes[i].Span) {
			if next >= t.Nodes[i].After {
				deepest = append(deepest, i)
			}
			next = i
		}
	}
	slices.Reverse(deepest)
	return deepest
}
