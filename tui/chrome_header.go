package tui

import (
	"cmp"
	"fmt"
	"time"

	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/tui/widget"
)

// header gives the scope on the left and the state of the answer on the
// right. What does not fit goes in this order: lesser totals, the program's name, the
// ends of the source's and the index's.
func (p *page) header(width int) (left, right line) {
	name := line{(widget.Accent | widget.Badge | widget.Bold).Of(" searchops "), widget.Gap(1)}
	cells, state := width/4, p.state()
	where := p.describeScope(cells)
	crowded := func() bool { return name.Width()+where.Width()+dotted(state...).Width()+2 > width }
	for len(state) > 1 && (crowded() || dotted(state...).Width() > width/2) {
		state = state[:len(state)-1]
	}
	if crowded() {
		name = line{widget.Gap(1)}
	}
	for ; crowded() && cells > 6; cells-- {
		where = p.describeScope(cells - 1)
	}
	return append(name, where...), dotted(state...).Truncate(width / 2)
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

// placeCrumbs shortens the crumbs, and then drops the earliest, until they fit.
func (a *app) placeCrumbs() {
	const separator, shortest = " › ", 10
	area := a.chrome.trail
	area.CutRight(a.chrome.chips.Width())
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

// describeScope writes the scope for the header, with names cut to a width.
func (p *page) describeScope(cells int) line {
	s := p.scope
	place := widget.Join(widget.Muted.Of(" › "), line{strong(brief(s.Source, cells))}, line{plain(brief(cmp.Or(s.Index, s.index, s.ownIndex), cells))})
	if s.saved || p.answer.handed {
		place = append(place, muted(" (saved)"))
	}
	if !p.scoped {
		return place
	}
	level := muted("all levels")
	if least := s.least(); least != "" {
		level = levelStyle(least).Of(string(least) + "+")
	}
	if p.shown == 0 && s.Level+s.level == "" {
		level = muted("") // the answer will say which level was taken
	}
	window, times := s.window, ""
	if !window.Bounded() && !s.saved {
		window = p.app.session.Window(s.Scope)
	}
	if p.answer.outgrown {
		window.To = time.Time{}
	}
	switch {
	case p.answer.endless:
	case window.Bounded():
		times = rangeText(window)
	case !window.From.IsZero():
		times = "from " + clock(window.From, dayAndTime)
	case !window.To.IsZero():
		times = "until " + clock(window.To, dayAndTime)
	case s.From != "" || s.To != "":
		times = s.From + ".." + s.To // as typed, for the failure is about it
	}
	return widget.Join(widget.Gap(2), place, line{level}, line{plain(times)})
}
