package tui

import (
	"context"
	"slices"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/tui/widget"
)

// screen is one step on the stack. An embedded page supplies all but load and layout.
type screen interface {
	base() *page
	// load asks for the screen's data, at first and whenever its scope changes.
	load()
	// layout fills the panes and places them. It runs after every message.
	layout(body widget.Rect)
	draw(*widget.Canvas)
	bindings() []binding
	// selected is what the actions on a selection work on.
	selected() subject
	// leave ends whatever the screen has running.
	leave()
}

// page is what all screens have in common: panes, a scope and a request.
type page struct {
	app *app
	// kind names the screen in help; crumb names it in the breadcrumb.
	kind, crumb string
	scope       *scope
	// scoped is set when the screen shows its scope's events, and so follows its changes.
	scoped bool
	// pattern narrows the scope for this screen alone.
	pattern string
	// asked and shown are the versions of the scope of the last request and the last answer.
	asked, shown int

	request request
	answer  answer
	live    bool

	panes     []*widget.Pane
	focus     int
	maximized bool
	timeline  widget.Timeline
	// histogram asks for the timeline, where the answer does not hold it.
	histogram request
}

// answer is what a screen shows, as the header and the hand-over actions need it.
type answer struct {
	result core.Result
	// name is the operation's, and command asks for the result from a shell.
	name, command string
	// totals stand in the header, the most important first.
	totals  []string
	partial bool
	// handed is set for a saved package, until its source is asked anew.
	handed bool
	// endless is set when the window's end does not bound what is shown.
	endless bool
	// outgrown is set when files may have grown past the end that the overview found.
	outgrown bool
	warnings []fault.Warning
}

func (a *app) newPage(kind string, in *scope, panes ...*widget.Pane) page {
	if len(panes) > 1 {
		for i, pane := range panes {
			pane.Key = string(rune('1' + i))
		}
	}
	return page{app: a, kind: kind, crumb: kind, scope: in, panes: panes}
}

func (p *page) base() *page         { return p }
func (p *page) bindings() []binding { return nil }
func (p *page) selected() subject   { return subject{} }

func (p *page) leave() {
	p.request.stop()
	p.histogram.stop()
}

func (p *page) focused() *widget.Pane { return p.panes[p.focus] }

// due reports, once, that the screen has to load.
func (p *page) due() bool {
	version := p.scope.version
	if p.asked == version || p.asked != 0 && !p.scoped {
		return false
	}
	p.asked = version
	if p.shown == version && p.answer.result != nil && !p.live {
		// An undo went back to what is on screen.
		p.request.stop()
		return false
	}
	return true
}

// outdated reports whether the data on screen is that of another scope.
func (p *page) outdated() bool { return p.shown != 0 && p.shown != p.asked }

// reload asks again, and reads the clock anew for a relative window.
func (p *page) reload(s screen) {
	if p.scoped && p.shown == p.asked {
		p.scope.renew()
		p.shown, p.asked = p.scope.version, p.scope.version
	}
	s.load()
}

func (p *page) cancel() {
	p.request.stop()
	p.live = false
	p.request.failure = fault.New(fault.Interrupted, "cancelled")
}

// events is the scope of the screen's events, with the times that every screen shares.
func (p *page) events() core.Scope {
	events := p.scope.pinned()
	if p.pattern != "" {
		events.Pattern = p.pattern
	}
	return events
}

// fetch asks for what the screen shows.
func fetch[I any, O core.Result](p *page, op *core.Op[I, O], input I, done func(O)) {
	session := p.app.session
	ask(p.app, &p.request, func(ctx context.Context, _ func(reply)) (O, error) { return op.Run(ctx, session, input) }, func(result O) {
		p.shown = p.asked
		p.answer = answer{result: result, name: op.Path, command: op.Command(session, input)}
		done(result)
	})
}

// read takes in what an answer rests on.
func (p *page) read(reading core.Reading, totals ...string) {
	p.answer.totals, p.answer.partial, p.answer.warnings = totals, !reading.Complete, reading.Warnings
	if p.scoped {
		p.scope.resolve(reading.Index, reading.Range)
		p.answer.outgrown = reading.To.IsZero() && inputIsOpen(reading.Warnings)
	}
}

// inputIsOpen reports whether the logs come from a pipe that has not ended.
func inputIsOpen(warnings []fault.Warning) bool {
	return slices.ContainsFunc(warnings, func(w fault.Warning) bool { return w.Code == "input_open" })
}

// maximize gives the whole body to the focused pane if that was asked for, or if
// the layout had no room for it.
func (p *page) maximize(body widget.Rect) {
	if len(p.panes) == 0 || !p.filled() {
		return
	}
	for _, pane := range p.panes {
		if pane != p.focused() {
			pane.Place(widget.Rect{})
		}
	}
	p.timeline.Place(widget.Rect{})
	p.focused().Place(body)
}

func (p *page) filled() bool { return p.maximized || p.focused().Area().H < 3 }

// room is the width that the rows of a pane will have, given the area meant for it.
func (p *page) room(pane *widget.Pane, area widget.Rect) int {
	if pane == p.focused() && (p.maximized || area.H < 3) {
		area = p.app.chrome.body
	}
	return area.W - widget.Padding
}

func (p *page) draw(c *widget.Canvas) {
	p.timeline.Draw(c)
	for i, pane := range p.panes {
		pane.Draw(c, i == p.focus)
	}
	if p.outdated() && p.request.running() {
		c.Dim(p.app.chrome.body)
	}
}
