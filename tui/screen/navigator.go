package screen

import (
	"cmp"
	"slices"

	"github.com/searchops-dev/searchops/core/query"
)

// Navigator holds the open screens. Each leads back to the one under it.
type Navigator struct {
	Stack []Screen
}

// Top is the screen in sight.
func (n *Navigator) Top() Screen { return n.Stack[len(n.Stack)-1] }

// Page is the page of the screen in sight.
func (n *Navigator) Page() *Page { return n.Top().Base() }

// Push opens a screen on top of the others.
func (n *Navigator) Push(s Screen) { n.Stack = append(n.Stack, s) }

// PopTo leaves this many screens on the stack.
func (n *Navigator) PopTo(depth int) {
	for len(n.Stack) > depth {
		n.Top().Leave()
		n.Stack = n.Stack[:len(n.Stack)-1]
	}
}

// Restart replaces every screen with this one.
func (n *Navigator) Restart(s Screen) {
	n.PopTo(0)
	n.Push(s)
}

// Visit shows a tool, in place of an open one of its kind.
func (n *Navigator) Visit(s Screen) {
	if at := slices.IndexFunc(n.Stack, func(open Screen) bool { return open.Base().Kind == s.Base().Kind }); at > 0 {
		n.PopTo(at)
	}
	n.Push(s)
}

// Back undoes the latest of: maximizing, a request, a step down, a change of scope.
func (n *Navigator) Back() {
	p := n.Page()
	switch {
	case p.Maximized:
		p.Maximized = false
	case p.Request.Running() && p.Outdated() && len(p.Scope.Earlier) > 0:
		p.Scope.Undo()
	case len(n.Stack) > 1:
		n.PopTo(len(n.Stack) - 1)
	case p.Request.Running():
		p.cancel()
	case len(p.Scope.Earlier) > 0:
		p.Scope.Undo()
	}
}

// Owner is the nearest screen that follows a scope. Changes go to its scope, and
// lead back to it.
func (n *Navigator) Owner() *Page { return n.Stack[n.OwnerDepth()-1].Base() }

// OwnerDepth is the number of screens up to and including Owner.
func (n *Navigator) OwnerDepth() int {
	depth := len(n.Stack)
	for depth > 1 && !n.Stack[depth-1].Base().Scoped {
		depth--
	}
	return depth
}

// ChangeScope goes back to Owner and edits its scope.
func (n *Navigator) ChangeScope(edit func(*query.Scope)) {
	n.PopTo(n.OwnerDepth())
	p := n.Page()
	p.Scope.Change(edit)
	p.Live = p.Live && p.Scope.To == ""
}

// LacksSource says why no source can be asked, and gives "" when one can.
func (n *Navigator) LacksSource() string {
	switch p := n.Owner(); {
	case p.Scope.Saved:
		return "This needs the package's source, which cannot be reached from here."
	case !p.Scoped:
		return "Open a source first."
	}
	return ""
}

// LacksCluster is LacksSource for what only a cluster offers.
func (n *Navigator) LacksCluster() string {
	return cmp.Or(n.LacksSource(), Unless(n.Owner().Scope.NeedsIndex, "This needs a cluster, and the source is files."))
}

// Refresh has every screen of a scope ask again once it is in sight, as what it shows has changed.
func (n *Navigator) Refresh() {
	for _, s := range n.Stack {
		if p := s.Base(); p.Scoped {
			p.Scope.renew()
		}
	}
}
