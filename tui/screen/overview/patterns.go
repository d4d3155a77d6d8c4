package overview

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/counts"
	"github.com/searchops-dev/searchops/tui/screen/events"
	"github.com/searchops-dev/searchops/tui/screen/habits"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

func (o *Screen) nextOrder() {
	o.order = (o.order + 1) % len(findingOrders())
	o.list()
}

// list orders the findings, and keeps the selected one selected.
func (o *Screen) list() {
	was, _ := widget.Chosen(&o.patterns, o.findings)
	o.findings = nil
	for i := range o.evidence.Evidence {
		if f := (finding{evidence: &o.evidence.Evidence[i]}); !o.hideNoise || !f.isNoise() {
			o.findings = append(o.findings, f)
		}
	}
	for i := range o.evidence.Quiet {
		o.findings = append(o.findings, finding{quiet: &o.evidence.Quiet[i]})
	}
	slices.SortStableFunc(o.findings, findingOrders()[o.order].compare)
	if o.order == 0 {
		stale := func(f finding) int { return widget.When(!o.watch.fresh[f.id()], 1) }
		slices.SortStableFunc(o.findings, func(a, b finding) int { return stale(a) - stale(b) })
	}
	muted := o.muted()
	if muted.Patterns > 0 {
		o.findings = append(o.findings, finding{rest: muted.Events, muted: true})
	}
	if rest := o.evidence.Summary.OtherEvents - muted.Events; rest > 0 {
		o.findings = append(o.findings, finding{rest: rest})
	}
	switch at := slices.IndexFunc(o.findings, func(f finding) bool { return f.id() == was.id() }); {
	case at >= 0 && was.id() != "":
		o.patterns.Shift(at)
	case !was.isRest() && !o.Live && !was.isNoise():
		o.patterns.Rewind()
	}
	o.patterns.Cursor = widget.Clamp(o.patterns.Cursor, 0, len(o.findings)-1)
}

func (o *Screen) fillPatterns(cells int, header bool) {
	if o.patterns.Prose = o.Shown == 0 && o.Request.Running() && len(o.previewed) > 0; o.patterns.Prose {
		o.patterns.Header, o.patterns.Count = line{show.Muted("In the newest events; counts and trends follow")}, len(o.previewed)
		o.patterns.Row = func(i int) line { return show.Template(o.previewed[i], widget.Text) }
		return
	}
	layout, timed := show.ClockLayout(o.Scope.Window), !o.evidence.Summary.To.IsZero()
	columns := widget.Columns{
		{Width: widget.When(len(o.watch.fresh) > 0, 1)},
		{Title: "Trend", Width: max(5, widget.Widest(o.findings, 8, finding.trend))},
		{Title: "Events", Width: max(6, widget.Widest(o.findings, 17, finding.count)), Right: true},
		{Title: "Shape", Width: widget.When(timed, widget.Clamp(cells/8-3, 6, 24))},
		{Title: "  Since", Width: widget.When(timed && cells >= 96, len(layout)+2)},
		{Title: "Level", Width: widget.When(cells >= 112, 5)},
		{Title: "Service", Width: o.serviceWidth(cells)},
		{Title: "Pattern", Width: widget.Rest},
	}
	p := &o.patterns
	p.Header, p.Note = nil, o.patternsNote()
	if header {
		p.Header = columns.Header()
	}
	p.Count, p.Blank = len(o.findings), o.Blank(o.NoEvent())
	if len(o.evidence.Leads) > 0 {
		p.Blank = []line{{show.Muted(o.NoEvent())}}
	}
	if o.hideNoise && len(o.evidence.Evidence) > 0 {
		p.Blank = []line{{show.Strong("Nothing but steady noise")}, nil, show.KeyHint("n", "show it")}
	}
	p.Row = func(i int) line {
		return columns.Row(o.cells(o.findings[i], columns[3].Width, cells-columns.Fixed(), layout)...)
	}
}

// serviceWidth gives a narrow screen's room to the patterns where all rows have one service.
func (o *Screen) serviceWidth(cells int) int {
	width := widget.Widest(o.findings, cells/7+1, func(f finding) string { return f.service() + f.moreServices() })
	mixed := slices.ContainsFunc(o.findings, func(f finding) bool { return !f.isRest() && f.service()+f.moreServices() != o.findings[0].service() })
	return widget.When(width > 0 && (mixed || cells >= 96), max(width, len("Service")))
}

func (o *Screen) cells(f finding, sparkWidth, textWidth int, layout string) []line {
	var flag, shape, since, level, text line
	ink := widget.Text
	if f.isNoise() || f.isRest() {
		ink = widget.Muted
	}
	switch e, q := f.evidence, f.quiet; {
	case e != nil:
		shape, level, text = widget.Sparkline(e.Histogram, sparkWidth, f.ink()), line{show.Level(e.Level)}, show.Pattern(e.Pattern, ink, textWidth)
		since = line{show.Muted("  " + o.UI.Clock.At(e.FirstSeen, layout))}
		if e.Opens {
			since = line{(widget.Warning | widget.Bold).Of("▲ " + o.UI.Clock.At(e.FirstSeen, layout))}
		}
	case q != nil:
		shape, since, text = widget.Sparkline(q.Histogram, sparkWidth, f.ink()), line{show.Muted("  " + o.UI.Clock.At(q.Since, layout))}, show.Pattern(q.Pattern, ink, textWidth)
		if q.WholeService {
			text = line{widget.Quiet.Of("the whole service")}
		}
	case f.muted:
		text = line{show.Muted("in " + doc.Counted(int64(o.muted().Patterns), "muted pattern"))}
	default:
		text = line{show.Muted("in other patterns")}
		if more := o.evidence.Summary.DistinctPatterns - len(o.evidence.Evidence) - o.muted().Patterns; more > 0 {
			text = line{show.Muted("in " + doc.Counted(int64(more), "more pattern"))}
		}
	}
	if o.watch.fresh[f.id()] {
		flag = line{(widget.Success | widget.Bold).Of("●")}
	}
	if o.UI.Pins.Has(o.subjectOf(f)) {
		text = append(line{show.PinMark()}, text...)
	}
	return []line{flag, {show.Styled(f.ink(), f.trend())}, {ink.Of(f.count())}, shape, since, level, {o.UI.Inks.Name(f.service()), show.Muted(f.moreServices())}, text}
}

// patternsNote sums up the trends, which also says when nothing changed.
func (o *Screen) patternsNote() line {
	if o.Shown == 0 {
		return nil
	}
	trends := map[investigate.Trend]int{}
	for _, e := range o.evidence.Evidence {
		trends[e.Trend]++
	}
	// A cut list that ends with a change may have more of them behind it.
	all, more := o.evidence.Evidence, ""
	if last := len(all) - 1; last >= 0 && o.evidence.Summary.OtherEvents > o.muted().Events && !(finding{evidence: &all[last]}).isNoise() {
		more = "+"
	}
	tally := func(n int, ink widget.Style, word string) line {
		if n == 0 {
			return nil
		}
		return line{ink.Of(strconv.Itoa(n) + word)}
	}
	note := show.Dotted(tally(trends[investigate.New], widget.Error, more+" new"), tally(trends[investigate.Rising], widget.Warning, more+" rising"),
		tally(len(o.evidence.Quiet), widget.Quiet, " quiet"))
	switch {
	case note != nil, len(o.evidence.Evidence) == 0:
	case len(o.evidence.Leads) > 0:
		note = line{show.Muted("none new or rising")}
	case o.evidence.Summary.Baseline == nil:
		note = line{show.Muted("no baseline to compare with")}
	default:
		// An outage that is older than the baseline looks like this too, so it is no all-clear.
		note = show.Dotted(line{show.Muted("nothing new or rising")}, show.KeyHint("Z", "look further back"))
	}
	if o.hideNoise {
		note = show.Dotted(note, line{show.Muted(fmt.Sprintf("%d hidden", trends[investigate.Steady]+trends[investigate.Falling]))})
	}
	if o.order > 0 {
		note = show.Dotted(note, line{show.Muted("by " + findingOrders()[o.order].name)})
	}
	return note
}

func (o *Screen) subjectOf(f finding) screen.Subject {
	s := screen.Subject{Kind: "pattern", Scope: o.Scope}
	switch e, q := f.evidence, f.quiet; {
	case e != nil:
		s.Text, s.Pattern = e.Pattern, e.Pattern
		s.Event, s.ID, s.Service, s.Time = sampleEvent(e.Sample, e.Level, ""), e.ID, f.service(), e.FirstSeen
		if len(e.Services) == 1 {
			s.Event.Service = e.Services[0]
		}
		s.Note = strings.TrimSpace(f.trend() + ", " + doc.Counted(e.Count, "event") + " " + strings.Join(e.Services, " "))
	case q != nil:
		s.Kind, s.Text, s.Pattern = "quiet", cmp.Or(q.Pattern, q.Service), q.Pattern
		s.Note = fmt.Sprintf("%s of %s expected in %s", doc.Count(q.Count), doc.Count(q.Expected), q.Service)
		s.Scope = o.Scope.Branch(func(in *query.Scope) {
			// What stopped may have no event in the window, so its lines reach back into the baseline.
			in.Service, in.Level = cmp.Or(query.JoinNames(q.Service), in.Service), ""
			if b := o.evidence.Summary.Baseline; b != nil && in.From != "" && b.Origin == investigate.Previous {
				in.From = query.FormatTime(b.From)
			}
		})
	default:
		return screen.Subject{}
	}
	return s
}

func (o *Screen) openFinding() {
	f, _ := widget.Chosen(&o.patterns, o.findings)
	s := o.subjectOf(f)
	switch {
	case o.Scope.Saved && s.Event != nil:
		o.UI.Push(events.NewEvent(o.UI, o.Scope, *s.Event))
	case o.Scope.Saved:
		o.UI.Tell(o.UI.LacksSource())
	case f.muted:
		o.UI.Visit(habits.NewMutes(o.UI))
	case f.isRest() && o.input.MaxEvidence < investigate.MaxEvidence:
		o.input.MaxEvidence = investigate.MaxEvidence
		o.Load()
	case f.isRest():
		o.UI.Push(counts.NewPatterns(o.UI, o.Scope))
	default:
		events.OpenLines(o.UI, s)
	}
}

func (o *Screen) muted() investigate.Muted { return *cmp.Or(o.evidence.Muted, &investigate.Muted{}) }
