package screen

import (
	"slices"
	"strings"
)

// Binding is one action. The keys, the footer, the help page, the palette and
// the tables in docs/console.md all come from it.
type Binding struct {
	// Keys are separated by spaces, as Bubble Tea names them. An action without
	// any is reached through the palette.
	Keys string
	Help string
	// Label puts the action in the footer.
	Label string
	// Essential keeps it in a footer that has no room for all.
	Essential bool
	Run       func()
	// Lacks says why the action cannot run now, and gives "" when it can.
	Lacks func() string
}

// Group is the bindings under one heading.
type Group struct {
	Name     string
	Bindings []Binding
}

// Reason says why the action cannot run now, and gives "" when it can.
func (b Binding) Reason() string {
	if b.Lacks == nil {
		return ""
	}
	return b.Lacks()
}

// Takes reports whether the key is one of the action's.
func (b Binding) Takes(key string) bool { return slices.Contains(strings.Fields(b.Keys), key) }

// Spelt gives the keys as the user reads them.
func (b Binding) Spelt() []string {
	keys := strings.Fields(b.Keys)
	for i, key := range keys {
		if at := slices.Index([]string{"up", "down", "left", "right"}, key); at >= 0 {
			keys[i] = []string{"↑", "↓", "←", "→"}[at]
		}
	}
	return keys
}

// Unless gives the reason when a condition does not hold.
func Unless(holds bool, reason string) string {
	if holds {
		return ""
	}
	return reason
}

// LabelIf leaves an action out of the footer where it would only be in the way.
func LabelIf(useful bool, label string) string {
	if useful {
		return label
	}
	return ""
}

// Press runs the first action that takes the key and can run. If there are only
// ones that cannot, it says why.
func (ui *Context) Press(key string, bindings []Binding) (taken bool) {
	refusal := ""
	for _, b := range bindings {
		if !b.Takes(key) {
			continue
		}
		reason := b.Reason()
		if reason == "" {
			b.Run()
			return true
		}
		if refusal == "" {
			refusal = reason
		}
	}
	if refusal != "" {
		ui.Tell(refusal)
	}
	return refusal != ""
}

// Flatten lists the bindings of all groups in order.
func Flatten(groups []Group) []Binding {
	var all []Binding
	for _, g := range groups {
		all = append(all, g.Bindings...)
	}
	return all
}
