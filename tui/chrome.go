package tui

import (
	"slices"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// chrome is everything around a screen's body.
type chrome struct {
	screen, header, trail, banner, footer widget.Rect

	// where and state are the two ends of the header, and chips the right end of the trail.
	where, state, chips line
	bannerLines         []line
	// targets are the crumbs and the footer's hints, which take a click.
	targets []target
}

type target struct {
	area widget.Rect
	text line
	run  func()
}

// placeChrome lays out the rows around the body, and returns the body.
func (a *app) placeChrome() widget.Rect {
	ch, p := &a.chrome, a.Page()
	rest := ch.screen
	ch.header, ch.footer = rest.CutTop(1), rest.CutBottom(1)
	ch.trail = rest.CutTop(widget.When(len(a.Stack) > 1 || len(p.Scope.Filters()) > 0, 1)).Inset(1, 0)
	complaint := a.Complaint
	if list, open := a.Overlay.(*dialog.Picker); open && list.Request.Failure != nil {
		complaint = show.Failure(list.Request.Failure)
	}
	ch.bannerLines = show.Wrapped(slices.Concat(complaint, a.banner(rest.H), a.tour.lines()), rest.W-2, 2)
	ch.banner = rest.CutBottom(min(len(ch.bannerLines), rest.H/3))
	a.Body, a.Footer = rest, ch.footer
	return rest
}

// banner says what is wrong with the data on screen. An empty pane says so itself.
func (a *app) banner(room int) []line {
	p := a.Page()
	warnings := p.Answer.Warnings
	switch {
	case p.Shown == 0:
		return nil
	case p.Request.Failure != nil:
		kept, undo := "Showing the last good data", line(nil)
		if p.Outdated() {
			kept, undo = "Showing the data of the earlier scope", show.KeyHint("u", "undo")
		} else if p.Answer.Result == nil {
			kept = "Showing only what had come so far"
		}
		lines := show.Failure(p.Request.Failure)
		return append([]line{show.Dotted(line{widget.Warning.Of(kept)}, show.KeyHint("r", "try again"), undo)}, lines...)
	case len(warnings) == 0, p.Focused().Count == 0, !p.Answer.Partial && room < screen.TallBody:
		return nil
	}
	more := show.KeyHint("  !", "read all")
	// That the start of a pipe is gone shows nowhere else, so it goes first and may take a second row.
	dropped := slices.IndexFunc(warnings, func(w fault.Warning) bool { return w.Code == "input_dropped" })
	text := line{widget.Warning.Of("▲ "), show.Plain(warnings[max(dropped, 0)].Message)}
	rows := text.WrapTo(a.chrome.screen.W-2-more.Width(), 2, 1+widget.When(dropped >= 0, 1))
	rows[0] = append(rows[0], more...)
	return rows
}

func (ch *chrome) draw(c *widget.Canvas, notice line) {
	for _, bar := range []widget.Rect{ch.header, ch.banner, ch.footer} {
		c.Tint(bar, widget.Surface)
	}
	header := ch.header
	header.CutRight(1)
	header = c.PrintRight(header, ch.state)
	header.CutRight(1)
	c.Print(header, ch.where)
	c.PrintRight(ch.trail, ch.chips)
	for i, text := range ch.bannerLines {
		c.Print(ch.banner.Row(i).Inset(1, 0), text)
	}
	c.Print(ch.footer.Inset(1, 0), notice)
	for _, t := range ch.targets {
		c.Print(t.area, t.text)
	}
}

// fillChrome writes the rows around the body, once the screen has been laid out.
func (a *app) fillChrome() {
	ch := &a.chrome
	ch.where, ch.state = header(a.Page(), ch.header.W-1)
	ch.chips, ch.targets = a.filterChips(), nil
	a.placeCrumbs()
	a.placeHints()
}
