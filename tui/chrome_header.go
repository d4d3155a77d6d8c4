package tui

import (
	"cmp"
	"fmt"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// header gives the scope on the left and the state of the answer on the
// right. What does not fit goes in this order: lesser totals, the program's name, the
// ends of the source's and the index's.
func header(p *screen.Page, width int) (left, right line) {
	name := line{(widget.Accent | widget.Badge | widget.Bold).Of(" searchops "), widget.Gap(1)}
	cells, state := width/4, answerState(p)
	where := describeScope(p, cells)
	crowded := func() bool { return name.Width()+where.Width()+show.Dotted(state...).Width()+2 > width }
	for len(state) > 1 && (crowded() || show.Dotted(state...).Width() > width/2) {
		state = state[:len(state)-1]
	}
	if crowded() {
		name = line{widget.Gap(1)}
	}
	for ; crowded() && cells > 6; cells-- {
		where = describeScope(p, cells-1)
	}
	return append(name, where...), show.Dotted(state...).Truncate(width / 2)
}

func answerState(p *screen.Page) []line {
	var flags line
	if p.Live {
		flags = append(flags, (widget.Success | widget.Bold).Of("● LIVE "))
	}
	switch {
	case p.Answer.Partial:
		flags = append(flags, (widget.Warning | widget.Badge | widget.Bold).Of(" PARTIAL "), widget.Gap(1))
	case len(p.Answer.Warnings) > 0:
		flags = append(flags, widget.Warning.Of(fmt.Sprintf("!%d ", len(p.Answer.Warnings))))
	}
	if p.Request.Running() && !p.Live {
		return []line{append(flags, p.UI.Activity(&p.Request)...)}
	}
	if p.Outdated() {
		// The totals are not those of the scope beside them.
		return []line{append(flags, widget.Warning.Of("not loaded"))}
	}
	state := []line{flags}
	for i, total := range p.Answer.Totals {
		if i == 0 {
			state[0] = append(flags, show.Strong(total))
		} else {
			state = append(state, line{show.Muted(total)})
		}
	}
	if len(p.Answer.Totals) > 0 && p.Request.Took > 0 {
		state = append(state, line{show.Muted(doc.Duration(p.Request.Took))})
	}
	return state
}

func (a *app) filterChips() line {
	var chips []line
	for _, filter := range a.Page().Scope.Filters() {
		chips = append(chips, line{show.Styled(widget.Slot|widget.Surface, " "+redact.Text(filter)+" ")})
	}
	if len(chips) == 0 {
		return nil
	}
	room := a.chrome.trail.W
	if len(a.Stack) > 1 {
		room = room * 3 / 5
	}
	return append(line{show.Muted(" filter ")}, widget.Join(widget.Gap(1), chips...)...).Truncate(room)
}

// placeCrumbs shortens the crumbs, and then drops the earliest, until they fit.
func (a *app) placeCrumbs() {
	const separator, shortest = " › ", 10
	area := a.chrome.trail
	area.CutRight(a.chrome.chips.Width())
	if len(a.Stack) < 2 || area.Empty() {
		return
	}
	first, limit := 0, 64
	crumb := func(i int) string {
		if i == len(a.Stack)-1 {
			return show.Brief(a.Stack[i].Base().Crumb, max(limit, 24))
		}
		return show.Brief(a.Stack[i].Base().Crumb, limit)
	}
	width := func() (sum int) {
		for i := first; i < len(a.Stack); i++ {
			sum += widget.Width(crumb(i)) + widget.Width(separator)
		}
		return sum
	}
	for width() > area.W && first < len(a.Stack)-1 {
		if limit > shortest {
			limit -= 2
		} else {
			first++
		}
	}
	for i := first; i < len(a.Stack); i++ {
		text := line{show.Muted(crumb(i))}
		if i == len(a.Stack)-1 {
			text[0].Style = widget.Bold
		}
		if i > 0 {
			text = append(line{widget.Muted.Of(separator)}, text...)
		}
		if i > 0 && i == first {
			text[0].Text = "…" + separator[1:]
		}
		a.chrome.targets = append(a.chrome.targets, target{area.CutLeft(text.Width()), text, func() { a.PopTo(i + 1) }})
	}
}

// describeScope writes the scope for the header, with names cut to a width.
func describeScope(p *screen.Page, cells int) line {
	s := p.Scope
	place := widget.Join(widget.Muted.Of(" › "), line{show.Strong(show.Brief(s.Source, cells))}, line{show.Plain(show.Brief(cmp.Or(s.Index, s.ChosenIndex, s.OwnIndex), cells))})
	if s.Saved || p.Answer.Saved {
		place = append(place, show.Muted(" (saved)"))
	}
	if !p.Scoped {
		return place
	}
	level := show.Muted("all levels")
	if least := s.Least(); least != "" {
		level = show.LevelStyle(least).Of(string(least) + "+")
	}
	if p.Shown == 0 && s.Level+s.ChosenLevel == "" {
		level = show.Muted("") // the answer will say which level was taken
	}
	window, times := s.Window, ""
	if !window.Bounded() && !s.Saved {
		window = p.UI.Session.Window(s.Scope)
	}
	if p.Answer.Outgrown {
		window.To = time.Time{}
	}
	switch {
	case p.Answer.Endless:
	case window.Bounded():
		times = p.UI.Clock.Range(window)
	case !window.From.IsZero():
		times = "from " + p.UI.Clock.At(window.From, show.DayAndTime)
	case !window.To.IsZero():
		times = "until " + p.UI.Clock.At(window.To, show.DayAndTime)
	case s.From != "" || s.To != "":
		times = s.From + ".." + s.To // as typed, for the failure is about it
	}
	var baseline line
	if s.Baseline != "" {
		baseline = line{show.Muted("vs " + s.Baseline)}
	}
	return widget.Join(widget.Gap(2), place, line{level}, line{show.Plain(times)}, baseline)
}
