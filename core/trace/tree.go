// Package trace turns the spans and lines of a request into a tree, and reads
// from it where the time went, which path the request took and who called whom.
// It does no I/O, never recurses, and takes O(n log n) time for n spans.
package trace

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// None stands for the index of a node that does not exist.
const None = -1

// Tree is one request. It has several roots when parents are missing.
type Tree struct {
	// Nodes are in depth-first order, siblings by their start: a node's descendants follow it.
	Nodes []Node
	// Lines are those of the request, and LineNodes the node that logged each, or None.
	Lines     []logs.Line
	LineNodes []int
	// Duplicates counts the spans that were left out for being there twice.
	Duplicates int

	root int
}

// Node is a span in its place.
type Node struct {
	*logs.Span
	// Parent is None on a root. After is the index after the node's last descendant.
	Parent, After int
	Depth         int
	// Shift is added to the span's times to make up for its host's clock.
	Shift time.Duration
	// Own is the part of the span during which no child that it waits for was running.
	Own time.Duration
	// Callee is the child that answered, if the span is the caller's side of a call; else None.
	// Own is then the gap around the call: the network, and queues on either side.
	Callee int
	// Async is set when the parent does not wait for the span.
	Async bool
	// Wraps is set on a span that seems only to wait for the call beside it. That time is not its own.
	Wraps bool
	// Orphan is set on a root whose parent is missing, or is among its own descendants.
	Orphan bool
}

// From is the node's start on the root's clock, in Unix nanoseconds.
func (n *Node) From() int64 { return n.Start + int64(n.Shift) }

// To is the node's end on the root's clock.
func (n *Node) To() int64 { return n.End() + int64(n.Shift) }

// Children yields the children of a node in order, or the roots for None.
func (t *Tree) Children(parent int) iter.Seq[int] {
	return func(yield func(int) bool) {
		end := len(t.Nodes)
		if parent != None {
			end = t.Nodes[parent].After
		}
		for child := parent + 1; child < end && yield(child); {
			child = t.Nodes[child].After
		}
	}
}

// Root is the node at which the request entered: the first true root, or else the
// longest orphan. It is None without spans.
func (t *Tree) Root() int { return t.root }

func (t *Tree) findRoot() int {
	root := None
	for i := range t.Children(None) {
		if !t.Nodes[i].Orphan {
			return i
		}
		if root == None || t.Nodes[i].Duration > t.Nodes[root].Duration {
			root = i
		}
	}
	return root
}

// IsEntry reports whether a node is where the request entered its service.
func (t *Tree) IsEntry(i int) bool {
	n := &t.Nodes[i]
	if n.Kind == logs.Server || n.Kind == logs.Consumer {
		// A framework may open a second server span inside the first.
		return n.Parent == None || t.Nodes[n.Parent].Service != n.Service || t.Nodes[n.Parent].Kind != n.Kind
	}
	return n.Parent == None || t.Nodes[n.Parent].Service != n.Service
}

// Build makes the tree of one request.
func Build(request logs.Request) *Tree { return new(Builder).Build(request) }

// Builder builds many trees in the same memory. Its zero value is ready.
type Builder struct {
	tree  Tree
	spans []*logs.Span
	// byID finds a span by its id. Where a client and a server share one, as in Zipkin, it finds the server.
	byID  map[string]int
	links []link
	stack []int
}

// link places a span among the others before they are put in order. Its indices are into Builder.spans.
type link struct{ parent, firstChild, nextSibling, node int }

// Build makes the tree of a request. It is valid until the next call.
func (b *Builder) Build(request logs.Request) *Tree {
	b.tree = Tree{Nodes: b.tree.Nodes[:0], Lines: request.Lines, LineNodes: b.tree.LineNodes[:0]}
	b.index(request.Spans)
	b.link()
	for i := range b.spans {
		if b.links[i].parent == None {
			b.place(i)
		}
	}
	b.tree.root = b.tree.findRoot()
	b.tree.measure()
	b.joinLines()
	return &b.tree
}

// index puts the spans in order of their start and leaves out repeats.
func (b *Builder) index(spans []logs.Span) {
	// Clearing a map costs as much as it once held.
	if b.byID == nil || len(b.byID) > 4*len(spans)+256 {
		b.byID = make(map[string]int, len(spans))
	}
	clear(b.byID)
	all := b.spans[:0]
	for i := range spans {
		all = append(all, &spans[i])
	}
	slices.SortFunc(all, func(a, b *logs.Span) int {
		if a.Start != b.Start {
			return cmp.Compare(a.Start, b.Start)
		}
		return cmp.Or(cmp.Compare(b.Duration, a.Duration), cmp.Compare(a.SpanID, b.SpanID), cmp.Compare(a.Kind, b.Kind))
	})
	b.spans, b.links = all[:0], b.links[:0]
	for _, span := range all {
		if last := len(b.spans) - 1; last >= 0 && b.spans[last].SpanID == span.SpanID && *b.spans[last] == *span {
			b.tree.Duplicates++
			continue
		}
		at := len(b.spans)
		b.spans, b.links = append(b.spans, span), append(b.links, link{None, None, None, None})
		switch twin, shared := b.byID[span.SpanID]; {
		case !shared:
			b.byID[span.SpanID] = at
		case span.Kind == logs.Server && b.spans[twin].Kind == logs.Client:
			b.links[at].parent, b.byID[span.SpanID] = twin, at
		case span.Kind == logs.Client && b.spans[twin].Kind == logs.Server:
			b.links[twin].parent = at
		}
	}
}

// link finds each span's parent and children.
func (b *Builder) link() {
	for i, span := range b.spans {
		if b.links[i].parent != None || span.ParentID == "" {
			continue
		}
		if parent, found := b.byID[span.ParentID]; found {
			b.links[i].parent = parent
		}
	}
	b.breakCycles()
	for i := range slices.Backward(b.links) {
		if parent := b.links[i].parent; parent != None {
			b.links[i].nextSibling, b.links[parent].firstChild = b.links[parent].firstChild, i
		}
	}
}

// breakCycles climbs from each span until it meets one that a climb has passed.
// If it was this climb, that span is its own ancestor and becomes a root.
func (b *Builder) breakCycles() {
	passedBy := b.stack[:0]
	for range b.links {
		passedBy = append(passedBy, None)
	}
	for start := range b.links {
		at := start
		for at != None && passedBy[at] == None {
			passedBy[at], at = start, b.links[at].parent
		}
		if at != None && passedBy[at] == start {
			b.links[at].parent = None
		}
	}
	b.stack = passedBy
}

// place appends a root and its descendants to the tree.
func (b *Builder) place(root int) {
	t := &b.tree
	for at := root; ; {
		node := Node{Span: b.spans[at], Parent: None, Callee: None, Orphan: at == root && b.spans[at].ParentID != ""}
		if at != root {
			node.Parent = b.links[b.links[at].parent].node
			node.Depth = t.Nodes[node.Parent].Depth + 1
		}
		b.links[at].node, t.Nodes = len(t.Nodes), append(t.Nodes, node)
		next := b.links[at].firstChild
		for next == None {
			t.Nodes[b.links[at].node].After = len(t.Nodes)
			if at == root {
				return
			}
			next, at = b.links[at].nextSibling, b.links[at].parent
		}
		at = next
	}
}
