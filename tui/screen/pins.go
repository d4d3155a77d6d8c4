package screen

import (
	"slices"
)

// Pin is a finding that the user set aside, with the scope in which it was found.
type Pin struct {
	Subject
	Remark string
}

type Pins struct {
	All []Pin
	// Exported is set while the last report holds every pin.
	Exported bool
}

func (ps *Pins) Find(s Subject) int {
	return slices.IndexFunc(ps.All, func(p Pin) bool { return p.Kind == s.Kind && p.Text == s.Text })
}

func (ps *Pins) Has(s Subject) bool { return ps.Find(s) >= 0 }
