// Package screen holds what all screens of the console share: the context that they
// are given, their page, scope and selection, and their calls to core. The screens
// themselves are in the packages below it.
package screen

import (
	"context"
	"path/filepath"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// Context is what every screen is given: the session, the other screens and
// the ways to reach the user.
type Context struct {
	Session *session.Session
	Navigator
	Calls
	// Overlay is the dialog that lies over the top screen, or nil.
	Overlay Overlay
	// Body is the area of a screen, and Footer the row of hints under it.
	Body, Footer widget.Rect
	// Notice replaces the footer's hints until the next key.
	Notice  line
	notices int
	// Complaint is the failure of an action. It stays in the banner until the next key.
	Complaint []line
	// Investigate closes every screen and opens the overview of an input.
	Investigate func(core.InvestigateInput)
	// StartTour begins the guided tour.
	StartTour func()

	// Columns names the fields that lists of events show, and Wrap has them show whole messages.
	Columns []string
	Wrap    bool

	Clock   show.Clock
	Pins    Pins
	Inks    show.Inks
	Fields  Fields
	History History
}

// NewContext returns a context with no screen open. Its calls end with ctx.
func NewContext(ctx context.Context, session *session.Session, h Host) *Context {
	ui := &Context{Session: session, Calls: Calls{Host: h, ctx: ctx}, Inks: show.Inks{}}
	ui.History.path = filepath.Join(session.Config().DataDir, "history.json")
	return ui
}

// Complain shows the failure of an action in the banner.
func (ui *Context) Complain(err error) { ui.Complaint = show.Failure(op.Failure(err)) }

// Tell puts a notice in the footer for a while.
func (ui *Context) Tell(text string) { ui.notify(line{widget.Accent.Of("• "), show.Plain(text)}) }

// Confirm is Tell for something that succeeded.
func (ui *Context) Confirm(text string) { ui.notify(line{widget.Success.Of("✓ "), show.Plain(text)}) }

func (ui *Context) notify(text line) {
	ui.notices++
	this := ui.notices
	ui.Notice = text
	ui.After(noticeFor, func() {
		if ui.notices == this {
			ui.Notice = nil
		}
	})
}

// Copy puts text on the clipboard as it is shown, so that pasting it cannot act on a terminal.
func (ui *Context) Copy(what, text string) {
	clipboard := ui.Clipboard
	Attempt(ui, func(ctx context.Context) (struct{}, error) { return struct{}{}, clipboard(ctx, doc.Lines(text)) },
		func(struct{}) { ui.Confirm("Copied " + what + ": " + show.Brief(text, 200)) })
}
