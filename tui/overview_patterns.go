package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/widget"
)

func (o *overview) nextOrder() {
	o.order = (o.order + 1) % len(findingOrders())
	o.list()
}

// list orders the findings, and keeps the selected one selected.
func (o *overview) list() {
	was, _ := chosen(&o.patterns, o.findings)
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
		stale := func(f finding) int { return when(!o.watch.fresh[f.id()], 1) }
		slices.SortStableFunc(o.findings, func(a, b finding) int { return stale(a) - stale(b) })
	}
	if rest := o.evidence.Summary.OtherEvents; rest > 0 {
		o.findings = append(o.findings, finding{rest: rest})
	}
	switch at := slices.IndexFunc(o.findings, func(f finding) bool { return f.id() == was.id() }); {
	case at >= 0 && was.id() != "":
		o.patterns.Shift(at)
	case !was.isRest() && !o.live:
		o.patterns.Rewind()
	}
	o.patterns.Cursor = widget.Clamp(o.patterns.Cursor, 0, len(o.findings)-1)
}

func (o *overview) fillPatterns(cells int, header bool) {
	if o.patterns.Prose = o.shown == 0 && o.request.running() && len(o.glimpsed) > 0; o.patterns.Prose {
		o.patterns.Header, o.patterns.Count = line{muted("In the newest events; counts and trends follow")}, len(o.glimpsed)
		o.patterns.Row = func(i int) line { return templateLine(o.glimpsed[i], widget.Text) }
		return
	}
	layout, timed := clockLayout(o.scope.window), !o.evidence.Summary.To.IsZero()
	columns := widget.Columns{
		{Width: when(len(o.watch.fresh) > 0, 1)},
		{Title: "Trend", Width: max(5, widget.Widest(o.findings, 8, finding.trend))},
		{Title: "Events", Width: max(6, widget.Widest(o.findings, 17, finding.count)), Right: true},
		{Title: "Shape", Width: when(timed, widget.Clamp(cells/8-3, 6, 24))},
		{Title: "  Since", Width: when(timed && cells >= 96, len(layout)+2)},
		{Title: "Level", Width: when(cells >= 112, 5)},
		{Title: "Service", Width: o.serviceWidth(cells)},
		{Title: "Pattern", Width: widget.Rest},
	}
	p := &o.patterns
	p.Header, p.Note = nil, o.patternsNote()
	if header {
		p.Header = columns.Header()
	}
	p.Count, p.Blank = len(o.findings), o.blank(o.noEvent())
	if o.hideNoise && len(o.evidence.Evidence) > 0 {
		p.Blank = []line{{strong("Nothing but steady noise")}, nil, keyHint("n", "show it")}
	}
	p.Row = func(i int) line { return columns.Row(o.cells(o.findings[i], columns[3].Width, layout)...) }
}

// serviceWidth gives a narrow screen's room to the patterns where all rows have one service.
func (o *overview) serviceWidth(cells int) int {
	width := widget.Widest(o.findings, cells/7+1, func(f finding) string { return f.service() + f.moreServices() })
	mixed := slices.ContainsFunc(o.findings, func(f finding) bool { return !f.isRest() && f.service()+f.moreServices() != o.findings[0].service() })
	return when(width > 0 && (mixed || cells >= 96), max(width, len("Service")))
}

func (o *overview) cells(f finding, sparkWidth int, layout string) []line {
	var flag, shape, since, level, text line
	ink := widget.Text
	if f.isNoise() || f.isRest() {
		ink = widget.Muted
	}
	switch e, q := f.evidence, f.quiet; {
	case e != nil:
		shape, level, text = widget.Sparkline(e.Histogram, sparkWidth, f.ink()), line{levelName(e.Level)}, templateLine(e.Pattern, ink)
		since = line{muted("  " + clock(e.FirstSeen, layout))}
		if e.Opens {
			since = line{(widget.Warning | widget.Bold).Of("▲ " + clock(e.FirstSeen, layout))}
		}
	case q != nil:
		shape, since, text = widget.Sparkline(q.Histogram, sparkWidth, f.ink()), line{muted("  " + clock(q.Since, layout))}, templateLine(q.Pattern, ink)
		if q.WholeService {
			text = line{widget.Quiet.Of("the whole service")}
		}
	default:
		text = line{muted("in other patterns")}
		if more := o.evidence.Summary.DistinctPatterns - len(o.evidence.Evidence); more > 0 {
			text = line{muted("in " + doc.Counted(int64(more), "more pattern"))}
		}
	}
	if o.watch.fresh[f.id()] {
		flag = line{(widget.Success | widget.Bold).Of("●")}
	}
	if o.app.pins.has(o.subjectOf(f)) {
		text = append(line{pinMark()}, text...)
	}
	return []line{flag, {styled(f.ink(), f.trend())}, {ink.Of(f.count())}, shape, since, level, {o.app.services.name(f.service()), muted(f.moreServices())}, text}
}

// patternsNote sums up the trends, which also says when nothing changed.
func (o *overview) patternsNote() line {
	if o.shown == 0 {
		return nil
	}
	trends := map[investigate.Trend]int{}
	for _, e := range o.evidence.Evidence {
		trends[e.Trend]++
	}
	// A cut list that ends with a change may have more of them behind it.
	all, more := o.evidence.Evidence, ""
	if last := len(all) - 1; last >= 0 && o.evidence.Summary.OtherEvents > 0 && !(finding{evidence: &all[last]}).isNoise() {
		more = "+"
	}
	tally := func(n int, ink widget.Style, word string) line {
		if n == 0 {
			return nil
		}
		return line{ink.Of(strconv.Itoa(n) + word)}
	}
	note := dotted(tally(trends[investigate.New], widget.Error, more+" new"), tally(trends[investigate.Rising], widget.Warning, more+" rising"),
		tally(len(o.evidence.Quiet), widget.Quiet, " quiet"))
	switch {
	case note != nil, len(o.evidence.Evidence) == 0:
	case o.evidence.Summary.Baseline == nil:
		note = line{muted("no baseline to compare with")}
	default:
		// An outage that is older than the baseline looks like this too, so it is no all-clear.
		note = dotted(line{muted("nothing new or rising")}, keyHint("Z", "look further back"))
	}
	if o.hideNoise {
		note = dotted(note, line{muted(fmt.Sprintf("%d hidden", trends[investigate.Steady]+trends[investigate.Falling]))})
	}
	if o.order > 0 {
		note = dotted(note, line{muted("by " + findingOrders()[o.order].name)})
	}
	return note
}

func (o *overview) subjectOf(f finding) subject {
	s := subject{kind: "pattern", scope: o.scope}
	switch e, q := f.evidence, f.quiet; {
	case e != nil:
		s.text, s.pattern = e.Pattern, e.Pattern
		s.event = &logs.Event{
			ID: e.Sample.ID, Index: e.Sample.Index, Time: e.Sample.Time, Level: e.Level, Message: e.Sample.Message, Stack: e.Sample.Stack,
		}
		if len(e.Services) == 1 {
			s.event.Service = e.Services[0]
		}
		s.note = strings.TrimSpace(f.trend() + ", " + doc.Counted(e.Count, "event") + " " + strings.Join(e.Services, " "))
	case q != nil:
		s.kind, s.text, s.pattern = "quiet", cmp.Or(q.Pattern, q.Service), q.Pattern
		s.note = fmt.Sprintf("%s of %s expected in %s", doc.Count(q.Count), doc.Count(q.Expected), q.Service)
		s.scope = o.scope.branch(func(in *core.Scope) {
			// What stopped may have no event in the window, so its lines reach back into the baseline.
			in.Service, in.Level = cmp.Or(q.Service, in.Service), ""
			if b := o.evidence.Summary.Baseline; b != nil && in.From != "" && b.Origin == investigate.Previous {
				in.From = core.FormatTime(b.From)
			}
		})
	default:
		return subject{}
	}
	return s
}

func (o *overview) openFinding() {
	f, _ := chosen(&o.patterns, o.findings)
	s := o.subjectOf(f)
	switch {
	case o.scope.saved && s.event != nil:
		o.app.push(o.app.newEvent(o.scope, *s.event))
	case o.scope.saved:
		o.app.tell(o.app.lacksSource())
	case f.isRest() && o.input.MaxEvidence < investigate.MaxEvidence:
		o.input.MaxEvidence = investigate.MaxEvidence
		o.load()
	case f.isRest():
		o.app.push(o.app.newCensus(o.scope))
	default:
		o.app.openLines(s)
	}
}
