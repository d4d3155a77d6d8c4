package screen

import (
	"context"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// Screen is one step on the stack. An embedded Page supplies all but Load and Layout.
type Screen interface {
	Base() *Page
	// Load asks for the screen's data, at first and whenever its scope changes.
	Load()
	// Layout fills the panes and places them. It runs after every message.
	Layout(body widget.Rect)
	Draw(*widget.Canvas)
	Bindings() []Binding
	// Selected is what the actions on a selection work on.
	Selected() Subject
	// Leave ends whatever the screen has running.
	Leave()
}

// Page is what all screens have in common: panes, a scope and a request.
type Page struct {
	UI *Context
	// Kind names the screen in help; Crumb names it in the breadcrumb.
	Kind, Crumb string
	Scope       *Scope
	// Scoped is set when the screen shows its scope's events, and so follows its changes.
	Scoped bool
	// Pattern narrows the scope for this screen alone.
	Pattern string
	// Asked and Shown are the versions of the scope of the last request and the last answer.
	Asked, Shown int

	Request Request
	Answer  Answer
	Live    bool

	Panes     []*widget.Pane
	Focus     int
	Maximized bool
	Timeline  widget.Timeline
	// Histogram asks for the timeline, where the answer does not hold it.
	Histogram Request
}

// Answer is what a screen shows, as the header and the hand-over actions need it.
type Answer struct {
	Result op.Result
	// Name is the operation's, and Command asks for the result from a shell.
	Name, Command string
	// Totals stand in the header, the most important first.
	Totals  []string
	Partial bool
	// Saved is set for a saved package, until its source is asked anew.
	Saved bool
	// Endless is set when the window's end does not bound what is shown.
	Endless bool
	// Outgrown is set when files may have grown past the end that the overview found.
	Outgrown bool
	Warnings []fault.Warning
}

// NewPage returns the page of a screen. Several panes get the keys 1, 2 and so on.
func (ui *Context) NewPage(kind string, in *Scope, panes ...*widget.Pane) Page {
	if len(panes) > 1 {
		for i, pane := range panes {
			pane.Key = string(rune('1' + i))
		}
	}
	return Page{UI: ui, Kind: kind, Crumb: kind, Scope: in, Panes: panes}
}

// Base implements Screen.
func (p *Page) Base() *Page { return p }

// Bindings implements Screen.
func (p *Page) Bindings() []Binding { return nil }

// Selected implements Screen.
func (p *Page) Selected() Subject { return Subject{} }

// Leave implements Screen.
func (p *Page) Leave() {
	p.Request.Stop()
	p.Histogram.Stop()
}

// Focused is the pane that takes the moving keys.
func (p *Page) Focused() *widget.Pane { return p.Panes[p.Focus] }

// Due reports, once, that the screen has to load.
func (p *Page) Due() bool {
	version := p.Scope.Version
	if p.Asked == version || p.Asked != 0 && !p.Scoped {
		return false
	}
	p.Asked = version
	if p.Shown == version && p.Answer.Result != nil && !p.Live {
		// An undo went back to what is on screen.
		p.Request.Stop()
		return false
	}
	return true
}

// Outdated reports whether the data on screen is that of another scope.
func (p *Page) Outdated() bool { return p.Shown != 0 && p.Shown != p.Asked }

// Reload asks again, and reads the clock anew for a relative window.
func (p *Page) Reload(s Screen) {
	if p.Scoped && p.Shown == p.Asked {
		p.Scope.renew()
		p.Shown, p.Asked = p.Scope.Version, p.Scope.Version
	}
	s.Load()
}

func (p *Page) cancel() {
	p.Request.Stop()
	p.Live = false
	p.Request.Failure = fault.New(fault.Interrupted, "cancelled")
}

// Events is the scope of the screen's events, with the times that every screen shares.
func (p *Page) Events() query.Scope {
	events := p.Scope.Pinned()
	if p.Pattern != "" {
		events.Pattern = p.Pattern
	}
	return events
}

// Fetch asks for what the screen shows.
func Fetch[I any, O op.Result](p *Page, operation *op.Op[I, O], input I, done func(O)) {
	session := p.UI.Session
	Ask(p.UI, &p.Request, func(ctx context.Context, _ func(Reply)) (O, error) { return operation.Run(ctx, session, input) }, func(result O) {
		p.Shown = p.Asked
		p.Answer = Answer{Result: result, Name: operation.Path, Command: operation.Command(session, input)}
		done(result)
	})
}

// Read takes in what an answer rests on.
func (p *Page) Read(reading core.Reading, totals ...string) {
	p.Answer.Totals, p.Answer.Partial, p.Answer.Warnings = totals, !reading.Complete, reading.Warnings
	if p.Scoped {
		p.Scope.resolve(reading.Index, reading.Range)
		p.Answer.Outgrown = reading.To.IsZero() && InputIsOpen(reading.Warnings)
	}
}

// InputIsOpen reports whether the logs come from a pipe that has not ended.
func InputIsOpen(warnings []fault.Warning) bool {
	return slices.ContainsFunc(warnings, func(w fault.Warning) bool { return w.Code == "input_open" })
}

// Maximize gives the whole body to the focused pane if that was asked for, or if
// the layout had no room for it.
func (p *Page) Maximize(body widget.Rect) {
	if len(p.Panes) == 0 || !p.Filled() {
		return
	}
	for _, pane := range p.Panes {
		if pane != p.Focused() {
			pane.Place(widget.Rect{})
		}
	}
	p.Timeline.Place(widget.Rect{})
	p.Focused().Place(body)
}

// Filled reports whether the focused pane has the whole body to itself.
func (p *Page) Filled() bool { return p.Maximized || p.Focused().Area().H < 3 }

// Room is the width that the rows of a pane will have, given the area meant for it.
func (p *Page) Room(pane *widget.Pane, area widget.Rect) int {
	if pane == p.Focused() && (p.Maximized || area.H < 3) {
		area = p.UI.Body
	}
	return area.W - widget.Padding
}

// Draw implements Screen.
func (p *Page) Draw(c *widget.Canvas) {
	p.Timeline.Draw(c)
	for i, pane := range p.Panes {
		pane.Draw(c, i == p.Focus)
	}
	if p.Outdated() && p.Request.Running() {
		c.Dim(p.UI.Body)
	}
}

// Overlay lies over the screen and takes every key: first by its bindings, then as typing.
type Overlay interface {
	Bindings() []Binding
	Typed(tea.KeyMsg)
	Mouse(tea.MouseMsg)
	Place(body widget.Rect)
	Draw(*widget.Canvas)
}

// Window is the scope's, or for a file with open ends what the timeline shows.
func (p *Page) Window() logs.Range {
	if p.Scope.Window.Bounded() {
		return p.Scope.Window
	}
	return logs.Range{From: p.Timeline.From, To: p.Timeline.To}
}

// NearestData is the time that the warning about an empty window names, or zero.
func (p *Page) NearestData() time.Time {
	for _, warning := range p.Answer.Warnings {
		if !warning.Nearest.IsZero() {
			return warning.Nearest
		}
	}
	return time.Time{}
}

// Time writes an instant as briefly as the scope's window allows.
func (p *Page) Time(at time.Time) string { return p.UI.Clock.At(at, show.ClockLayout(p.Scope.Window)) }

// DrawHeading prints lines at the top of the body, for which Layout has left room.
func (p *Page) DrawHeading(c *widget.Canvas, heading []widget.Line) {
	if p.Filled() {
		return
	}
	for i, row := range heading {
		c.Print(p.UI.Body.Inset(widget.Padding/2, 0).Row(i), row)
	}
}
