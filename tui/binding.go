package tui

import (
	"slices"
	"strings"
)

// binding is one action. The keys, the footer, the help page, the palette and
// the tables in docs/console.md all come from it.
type binding struct {
	// keys are separated by spaces, as Bubble Tea names them. An action without
	// any is reached through the palette.
	keys string
	help string
	// label puts the action in the footer.
	label string
	// leads keeps it in a footer that has no room for all.
	leads bool
	run   func()
	// lacks says why the action cannot run now, and gives "" when it can.
	lacks func() string
}

// group is the bindings under one heading.
type group struct {
	name     string
	bindings []binding
}

func (b binding) reason() string {
	if b.lacks == nil {
		return ""
	}
	return b.lacks()
}

func (b binding) takes(key string) bool { return slices.Contains(strings.Fields(b.keys), key) }

// spelt gives the keys as the user reads them.
func (b binding) spelt() []string {
	keys := strings.Fields(b.keys)
	for i, key := range keys {
		if at := slices.Index([]string{"up", "down", "left", "right"}, key); at >= 0 {
			keys[i] = []string{"↑", "↓", "←", "→"}[at]
		}
	}
	return keys
}

// unless gives the reason when a condition does not hold.
func unless(holds bool, reason string) string {
	if holds {
		return ""
	}
	return reason
}

// labelIf leaves an action out of the footer where it would only be in the way.
func labelIf(useful bool, label string) string {
	if useful {
		return label
	}
	return ""
}

// press runs the first action that takes the key and can run. If there are only
// ones that cannot, it says why.
func (a *app) press(key string, bindings []binding) (taken bool) {
	refusal := ""
	for _, b := range bindings {
		if !b.takes(key) {
			continue
		}
		reason := b.reason()
		if reason == "" {
			b.run()
			return true
		}
		if refusal == "" {
			refusal = reason
		}
	}
	if refusal != "" {
		a.tell(refusal)
	}
	return refusal != ""
}

func flatten(groups []group) []binding {
	var all []binding
	for _, g := range groups {
		all = append(all, g.bindings...)
	}
	return all
}
