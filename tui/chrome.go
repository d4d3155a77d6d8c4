package tui

import (
	"slices"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/tui/widget"
)

// chrome is everything around a screen's body.
type chrome struct {
	screen, header, trail, body, banner, footer widget.Rect

	// where and state are the two ends of the header, and chips the right end of the trail.
	where, state, chips line
	bannerLines         []line
	// targets are the crumbs and the footer's hints, which take a click.
	targets []target
	// notice replaces the footer's hints until the next key.
	notice  line
	notices int
	// complaint is the failure of an action. It stays in the banner until the next key.
	complaint []line
	// beat counts the turns of the spinner.
	beat     int
	spinning bool
}

type target struct {
	area widget.Rect
	text line
	run  func()
}

// placeChrome lays out the rows around the body, and returns the body.
func (a *app) placeChrome() widget.Rect {
	ch, p := &a.chrome, a.page()
	rest := ch.screen
	ch.header, ch.footer = rest.CutTop(1), rest.CutBottom(1)
	ch.trail = rest.CutTop(when(len(a.stack) > 1 || len(p.scope.filters()) > 0, 1)).Inset(1, 0)
	complaint := ch.complaint
	if list, open := a.overlay.(*picker); open && list.request.failure != nil {
		complaint = failureLines(list.request.failure)
	}
	ch.bannerLines = wrapped(slices.Concat(complaint, p.banner(rest.H), a.tour.lines()), rest.W-2, 2)
	ch.banner = rest.CutBottom(min(len(ch.bannerLines), rest.H/3))
	ch.body = rest
	return rest
}

// banner says what is wrong with the data on screen. An empty pane says so itself.
func (p *page) banner(room int) []line {
	warnings := p.answer.warnings
	switch {
	case p.shown == 0:
		return nil
	case p.request.failure != nil:
		kept, undo := "Showing the last good data", line(nil)
		if p.outdated() {
			kept, undo = "Showing the data of the earlier scope", keyHint("u", "undo")
		} else if p.answer.result == nil {
			kept = "Showing only what had come so far"
		}
		lines := failureLines(p.request.failure)
		return append([]line{dotted(line{widget.Warning.Of(kept)}, keyHint("r", "try again"), undo)}, lines...)
	case len(warnings) == 0, p.panes[0].Count == 0, !p.answer.partial && room < tallBody:
		return nil
	}
	more := keyHint("  !", "read all")
	text := line{widget.Warning.Of("▲ "), plain(warnings[0].Message)}
	return []line{append(text.Truncate(p.app.chrome.screen.W-2-more.Width()), more...)}
}

func (ch *chrome) draw(c *widget.Canvas) {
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
	c.Print(ch.footer.Inset(1, 0), ch.notice)
	for _, t := range ch.targets {
		c.Print(t.area, t.text)
	}
}

// fillChrome writes the rows around the body, once the screen has been laid out.
func (a *app) fillChrome() {
	ch := &a.chrome
	ch.where, ch.state = a.page().header(ch.header.W - 1)
	ch.chips, ch.targets = a.filterChips(), nil
	a.placeCrumbs()
	a.placeHints()
}

func (a *app) complain(err error) { a.chrome.complaint = failureLines(core.Failure(err)) }
