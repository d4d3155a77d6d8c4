package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/spinner"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/tui/widget"
)

// chrome is everything around a screen's body.
type chrome struct {
	screen, header, trail, body, banner, footer widget.Rect

	bannerLines []line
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

func (a *app) drawChrome(c *widget.Canvas) {
	ch := &a.chrome
	for _, bar := range []widget.Rect{ch.header, ch.banner, ch.footer} {
		c.Tint(bar, widget.Surface)
	}
	a.drawHeader(c)
	c.PrintRight(ch.trail, a.filterChips())
	for i, text := range ch.bannerLines {
		c.Print(ch.banner.Row(i).Inset(1, 0), text)
	}
	c.Print(ch.footer.Inset(1, 0), ch.notice)
	for _, t := range ch.targets {
		c.Print(t.area, t.text)
	}
}

// drawHeader shows the scope on the left and the state of the answer on the
// right. What does not fit goes in this order: lesser totals, the program's name, the
// ends of the source's and the index's.
func (a *app) drawHeader(c *widget.Canvas) {
	p, area := a.page(), a.chrome.header
	area.CutRight(1)
	name := line{(widget.Accent | widget.Badge | widget.Bold).Of(" searchops "), widget.Gap(1)}
	cells, state := area.W/4, p.state()
	where := p.describeScope(cells)
	crowded := func() bool { return name.Width()+where.Width()+dotted(state...).Width()+2 > area.W }
	for len(state) > 1 && (crowded() || dotted(state...).Width() > area.W/2) {
		state = state[:len(state)-1]
	}
	if crowded() {
		name = line{widget.Gap(1)}
	}
	for ; crowded() && cells > 6; cells-- {
		where = p.describeScope(cells - 1)
	}
	area = c.PrintRight(area, dotted(state...).Truncate(area.W/2))
	area.CutRight(1)
	c.Print(area, append(name, where...))
}

func (p *page) state() []line {
	var flags line
	if p.live {
		flags = append(flags, (widget.Success | widget.Bold).Of("● LIVE "))
	}
	switch {
	case p.answer.partial:
		flags = append(flags, (widget.Warning | widget.Badge | widget.Bold).Of(" PARTIAL "), widget.Gap(1))
	case len(p.answer.warnings) > 0:
		flags = append(flags, widget.Warning.Of(fmt.Sprintf("!%d ", len(p.answer.warnings))))
	}
	if p.request.running() && !p.live {
		return []line{append(flags, p.app.activity(&p.request)...)}
	}
	if p.outdated() {
		// The totals are not those of the scope beside them.
		return []line{append(flags, widget.Warning.Of("not loaded"))}
	}
	state := []line{flags}
	for i, total := range p.answer.totals {
		if i == 0 {
			state[0] = append(flags, strong(total))
		} else {
			state = append(state, line{muted(total)})
		}
	}
	if len(p.answer.totals) > 0 && p.request.took > 0 {
		state = append(state, line{muted(elapsed(p.request.took))})
	}
	return state
}

func (a *app) filterChips() line {
	var chips []line
	for _, filter := range a.page().scope.filters() {
		chips = append(chips, line{styled(widget.Slot|widget.Surface, " "+redact.Text(filter)+" ")})
	}
	if len(chips) == 0 {
		return nil
	}
	room := a.chrome.trail.W
	if len(a.stack) > 1 {
		room = room * 3 / 5
	}
	return append(line{muted(" filter ")}, widget.Join(widget.Gap(1), chips...)...).Truncate(room)
}

// placeHints lays out the breadcrumb and the footer.
func (a *app) placeHints() {
	ch := &a.chrome
	ch.targets = nil
	a.placeCrumbs()
	if ch.notice != nil {
		return
	}
	area := ch.footer.Inset(1, 0)
	var left, right []binding
	if a.overlay != nil {
		left = a.overlay.bindings()
	} else {
		groups := a.groups()
		left, right = flatten(groups[:len(groups)-1]), groups[len(groups)-1].bindings
		lags := func(b binding) int { return when(!b.leads && !b.takes("enter"), 1) }
		slices.SortStableFunc(left, func(x, y binding) int { return lags(x) - lags(y) })
	}
	for i := len(right) - 1; i >= 0; i-- {
		if text := hintOf(right[i]); text != nil {
			ch.targets = append(ch.targets, target{area.CutRight(text.Width()), text, right[i].run})
			area.CutRight(2)
		}
	}
	hinted := map[string]bool{}
	for _, b := range left {
		if text := hintOf(b); text != nil && text.Width() <= area.W && !hinted[text[0].Text] {
			hinted[text[0].Text] = true
			ch.targets = append(ch.targets, target{area.CutLeft(text.Width()), text, b.run})
			area.CutLeft(2)
		}
	}
}

func hintOf(b binding) line {
	if b.label == "" || b.reason() != "" {
		return nil
	}
	return keyHint(b.spelt()[0], b.label)
}

// placeCrumbs shortens the crumbs, and then drops the earliest, until they fit.
func (a *app) placeCrumbs() {
	const separator, shortest = " › ", 10
	area := a.chrome.trail
	area.CutRight(a.filterChips().Width())
	if len(a.stack) < 2 || area.Empty() {
		return
	}
	first, limit := 0, 64
	crumb := func(i int) string {
		if i == len(a.stack)-1 {
			return brief(a.stack[i].base().crumb, max(limit, 24))
		}
		return brief(a.stack[i].base().crumb, limit)
	}
	width := func() (sum int) {
		for i := first; i < len(a.stack); i++ {
			sum += widget.Width(crumb(i)) + widget.Width(separator)
		}
		return sum
	}
	for width() > area.W && first < len(a.stack)-1 {
		if limit > shortest {
			limit -= 2
		} else {
			first++
		}
	}
	for i := first; i < len(a.stack); i++ {
		text := line{muted(crumb(i))}
		if i == len(a.stack)-1 {
			text[0].Style = widget.Bold
		}
		if i > 0 {
			text = append(line{widget.Muted.Of(separator)}, text...)
		}
		if i > 0 && i == first {
			text[0].Text = "…" + separator[1:]
		}
		a.chrome.targets = append(a.chrome.targets, target{area.CutLeft(text.Width()), text, func() { a.popTo(i + 1) }})
	}
}

// tell and confirm put a notice in the footer for a while.
func (a *app) tell(text string) { a.notify(line{widget.Accent.Of("• "), plain(text)}) }

func (a *app) confirm(text string) { a.notify(line{widget.Success.Of("✓ "), plain(text)}) }

func (a *app) complain(err error) { a.chrome.complaint = failureLines(core.Failure(err)) }

func (a *app) notify(text line) {
	a.chrome.notices++
	this := a.chrome.notices
	a.chrome.notice = text
	a.after(noticeFor, func() {
		if a.chrome.notices == this {
			a.chrome.notice = nil
		}
	})
}

// spin keeps the spinner turning, and progress showing, while a call is pending.
func (a *app) spin() {
	if a.chrome.spinning || a.pending == 0 {
		return
	}
	a.chrome.spinning = true
	a.after(spinEvery, func() {
		a.chrome.beat++
		a.chrome.spinning = false
		a.spin()
	})
}

// activity says what a running request is doing.
func (a *app) activity(r *request) line {
	frames := spinner.MiniDot.Frames
	words := []string{"loading"}
	if progress := r.current.progress.Load(); progress != nil {
		words[0] = progress.Stage
		if progress.Total > 0 {
			words = append(words, share(min(progress.Done, progress.Total), progress.Total))
		}
	}
	if waited := time.Since(r.current.started); waited > time.Second {
		words = append(words, waited.Truncate(time.Second).String())
	}
	return line{widget.Accent.Of(frames[a.chrome.beat%len(frames)] + " "), widget.Text.Of(doc.OneLine(strings.Join(words, " ")))}
}

func progressBar(r *request, cells int) line {
	progress := r.current.progress.Load()
	if progress == nil || progress.Total <= 0 {
		return nil
	}
	done := widget.Clamp(int(float64(progress.Done)/float64(progress.Total)*float64(cells)), 0, cells)
	return line{widget.Accent.Of(strings.Repeat("━", done)), widget.Border.Of(strings.Repeat("─", cells-done))}
}
