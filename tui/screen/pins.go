package screen

import (
	"slices"
)

// Pin is a finding that the user set aside, with the scope in which it was found.
type Pin struct {
	Subject
	Remark string
}

// Pins holds what the user set aside to hand over.
type Pins struct {
	All []Pin
	// Exported is set while the last report holds every pin.
	Exported bool
}

// Find gives the index of a subject's pin, or -1.
func (ps *Pins) Find(s Subject) int {
	return slices.IndexFunc(ps.All, func(p Pin) bool { return p.Kind == s.Kind && p.Text == s.Text })
}

// Has reports whether a subject is pinned.
func (ps *Pins) Has(s Subject) bool { return ps.Find(s) >= 0 }
