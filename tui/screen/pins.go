package screen

import (
	"slices"

	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// Pin is a finding that the user set aside, with the scope in which it was found.
type Pin struct {
	Subject
	Remark string
}

// Line is the user's note and then what was pinned.
func (p Pin) Line() widget.Line {
	return show.Dotted(line{show.Styled(widget.Warning, p.Remark)}, line{show.Plain(show.RowText(p.Text))})
}

// about is the pinned text with what the console knows of it.
func (p Pin) about() string {
	if p.Note == "" {
		return p.Text
	}
	return p.Text + " (" + p.Note + ")"
}

// Pins holds what the user set aside to hand over.
type Pins struct {
	All []Pin
	// Exported is set while the last report or package holds every pin.
	Exported bool
}

// Find gives the index of a subject's pin, or -1.
func (ps *Pins) Find(s Subject) int {
	return slices.IndexFunc(ps.All, func(p Pin) bool { return p.Kind == s.Kind && p.Text == s.Text })
}

// Has reports whether a subject is pinned.
func (ps *Pins) Has(s Subject) bool { return ps.Find(s) >= 0 }

// Saved gives the pins as a package keeps them.
func (ps *Pins) Saved() []investigate.Pin {
	var saved []investigate.Pin
	for _, p := range ps.All {
		pin := investigate.Pin{Kind: p.Kind, Text: p.Text, Note: p.Remark, Time: p.Time, Service: p.Service, ID: p.ID}
		switch {
		case p.Kind == "line" && p.Event != nil:
			pin.Kind, pin.ID, pin.Event = "event", p.Event.ID, p.Event
		case p.Kind == "trace":
			pin.ID, pin.Time, pin.Text = p.Trace.ID, p.Trace.At, p.about()
		case p.Kind == "quiet":
			pin.Kind = "pattern"
		case p.Kind != "lead" && p.Kind != "pattern":
			pin.Kind, pin.Text = "note", p.about() // a package has no kind for it
		}
		saved = append(saved, pin)
	}
	return saved
}

// Restore takes in the pins of a package, whose events lie in a scope.
func (ps *Pins) Restore(saved []investigate.Pin, in *Scope) {
	for _, pin := range saved {
		s := Subject{Kind: pin.Kind, ID: pin.ID, Service: pin.Service, Time: pin.Time}
		switch {
		case pin.Event != nil:
			s = EventSubject(*pin.Event)
		case pin.Kind == "trace":
			s.Trace = TraceRef{ID: pin.ID, At: pin.Time}
		case pin.Kind == "pattern":
			s.Pattern = pin.Text
		}
		s.Text, s.Scope = pin.Text, in.Copy()
		ps.All = append(ps.All, Pin{Subject: s, Remark: pin.Note})
	}
	ps.Exported = true
}
