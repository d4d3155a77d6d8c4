package overview

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/events"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// leadDetail is how much the Leads pane says beside the titles.
type leadDetail struct {
	// related is the number of related changes under the selected lead, which always has all its facts.
	related int
	// otherFacts is the number of rows of facts under each other lead.
	otherFacts int
}

const allRows = math.MaxInt

// leadDetails goes from the fullest to the briefest. The pane takes the first that fits.
var leadDetails = []leadDetail{{3, allRows}, {3, 1}, {2, 1}, {2, 0}, {1, 0}}

// lead is the one that the other panes follow, or nil while they follow a pattern.
func (o *Screen) lead() *investigate.Lead {
	if !o.onLeads || o.leads.Cursor >= len(o.evidence.Leads) {
		return nil
	}
	return &o.evidence.Leads[o.leads.Cursor]
}

// home is the pane in which the focus starts.
func (o *Screen) home() *widget.Pane {
	if len(o.evidence.Leads) > 0 {
		return &o.leads
	}
	return &o.patterns
}

// followLeads moves the selection from one package's leads to the next one's. A
// user who rests on the top row goes to the first lead; any other keeps their place.
func (o *Screen) followLeads(before []investigate.Lead, resting bool) {
	leads := o.evidence.Leads
	if resting {
		o.Focus = slices.Index(o.Panes, o.home())
		o.leads.Rewind()
		return
	}
	if was, ok := widget.Chosen(&o.leads, before); ok {
		o.leads.Shift(max(0, slices.IndexFunc(leads, func(l investigate.Lead) bool { return leadID(&l) == leadID(&was) })))
	}
}

func (o *Screen) leadRows(i, cells int, detail leadDetail) []line {
	text, l := o.leadText(cells), &o.evidence.Leads[i]
	if i == o.leads.Cursor {
		return text.rows(l, allRows, detail.related)
	}
	return text.rows(l, detail.otherFacts, 0)
}

// leadsHeight is the number of rows that the leads take at the fullest detail that
// fits the room. It is the same whichever is selected, so that the panes stay put.
func (o *Screen) leadsHeight(cells, room int) (rows int) {
	if len(o.evidence.Leads) == 0 {
		return max(len(o.verdict(cells)), 1)
	}
	text := o.leadText(cells)
	for _, detail := range leadDetails {
		others, selected := 0, 0
		for i := range o.evidence.Leads {
			own := len(text.rows(&o.evidence.Leads[i], detail.otherFacts, 0))
			others, selected = others+own, max(selected, len(text.rows(&o.evidence.Leads[i], allRows, detail.related))-own)
		}
		if rows = others + selected; rows <= room {
			break
		}
	}
	return rows
}

func (o *Screen) fillLeads(cells, room int) {
	p := &o.leads
	p.Prose, p.Note = len(o.evidence.Leads) == 0, nil
	if p.Prose {
		p.SetLines(o.verdict(cells))
		return
	}
	p.Cursor = widget.Clamp(p.Cursor, 0, len(o.evidence.Leads)-1)
	var items [][]line
	for _, detail := range leadDetails {
		items = nil
		for i := range o.evidence.Leads {
			items = append(items, o.leadRows(i, cells, detail))
		}
		if len(slices.Concat(items...)) <= room {
			break
		}
	}
	if len(items[p.Cursor]) > room {
		items[p.Cursor] = o.leadRows(p.Cursor, cells, leadDetail{}) // half a related change would mislead
	}
	p.Count, p.Rows = len(items), func(i int) []line { return items[i] }
	if n := len(o.evidence.Recovered); n > 0 {
		p.Note = line{widget.Success.Of(strconv.Itoa(n) + " recovered")}
	}
	if n := len(o.evidence.Leads[p.Cursor].Related); n > 0 && o.Focused() == p && !o.Scope.Saved {
		p.Note = show.Dotted(p.Note, show.KeyHint("space", strconv.Itoa(n)+" related"))
	}
}

// verdict stands in the Leads pane when there is no lead. It never lets that be
// taken for more than was looked at.
func (o *Screen) verdict(cells int) []line {
	e, examined := o.evidence, o.evidence.Summary.Examined
	switch {
	case o.Answer.Result == nil && o.Request.Running():
		return []line{{show.Muted("Looking for what changed…")}}
	case o.Answer.Result == nil:
		return nil
	case e.Leads == nil:
		return line{show.Muted("This package was saved by a version without leads. Its changes are among the patterns.")}.Wrap(cells, 0)
	}
	headline := line{(widget.Success | widget.Bold).Of("Nothing changed")}
	switch {
	case !examined.Counts && len(examined.Durations) == 0:
		headline = line{(widget.Warning | widget.Bold).Of("Nothing could be compared")}
	case !e.Summary.Complete:
		headline = line{(widget.Warning | widget.Bold).Of("Nothing changed in what could be read")}
	case len(e.Recovered) > 0:
		headline = line{(widget.Success | widget.Bold).Of("Nothing got worse")}
	}
	if b := e.Summary.Baseline; b != nil {
		headline = append(headline, show.Muted(" against "+o.UI.Clock.Range(b.Range)))
	}
	return append(headline.Wrap(cells, 0), o.coverage(cells)...)
}

// coverage says what recovered, and what was and was not examined.
func (o *Screen) coverage(cells int) []line {
	const indent = len("Not examined  ")
	var rows []line
	add := func(ink widget.Style, name string, text line) {
		rows = append(rows, append(line{ink.Of(fmt.Sprintf("%-*s", indent, name))}, text...).Wrap(cells, indent)...)
	}
	for _, r := range o.evidence.Recovered {
		add(widget.Success, "Recovered", append(o.leadText(cells).related(r), show.Muted(" · at "+o.Time(r.Since))))
	}
	examined := o.evidence.Summary.Examined
	var signals []string
	if examined.Counts {
		signals = append(signals, "counts over time")
	}
	if len(examined.Durations) > 0 {
		signals = append(signals, "durations in "+strings.Join(examined.Durations, " and "))
	}
	if examined.Requests > 0 {
		signals = append(signals, doc.Counted(int64(examined.Requests), "request"))
	}
	if examined.Spans > 0 {
		signals = append(signals, doc.Counted(int64(examined.Spans), "span"))
	}
	if signals != nil {
		add(widget.Muted, "Examined", line{show.Plain(strings.Join(signals, ", "))})
	}
	if len(examined.Missing) > 0 {
		add(widget.Warning, "Not examined", line{show.Plain(strings.Join(examined.Missing, " "))})
	}
	return rows
}

// describeLead begins with the sample, as the Leads pane has said the rest in brief.
func (o *Screen) describeLead(l *investigate.Lead, cells int) []line {
	text, sample := o.leadText(cells), &logs.Event{}
	var headline []line
	if l.Sample != nil {
		sample = sampleEvent(*l.Sample, l.Level, l.Service)
		headline = show.Headline(sample, cells)
	}
	facts := []line{show.Fact("observed", show.Styled(kindInk(l.Kind)|widget.Bold, measure(l.Observed, l.Unit)), show.Muted(", usually "+measure(l.Usual, l.Unit)))}
	if l.Impact != nil {
		facts = append(facts, show.Fact("impact", impact(l, allRows)...))
	}
	var related []line
	for _, r := range l.Related {
		change := show.Dotted(text.related(r), line{show.Muted("since " + o.Time(r.Since))})
		related = append(related, append(line{kindInk(r.Kind).Of("↳ ")}, change...).Wrap(cells, 2)...)
	}
	return paragraphs(cells, headline, sharedLines(l.SharedFields, cells), show.StackLines(sample, cells),
		show.Wrapped(append(facts, o.baselineFact()...), cells, show.FactIndent), related, o.coverage(cells))
}

// leadSubject has the lead's sample as its event, and the scope of its events where it lists some.
func (o *Screen) leadSubject(l *investigate.Lead) screen.Subject {
	s := screen.Subject{Kind: "lead", Text: l.Title, Service: l.Service, Time: l.Since}
	s.Note = show.Dotted(append([]line{{show.Plain(string(l.Kind) + " in " + l.Service)}}, o.leadText(0).facts(l)...)...).String()
	if l.Sample != nil {
		s.Event = sampleEvent(*l.Sample, l.Level, l.Service)
	}
	if l.Next != nil && l.Next.Tool == core.Logs.Tool {
		if in, err := core.Logs.Decode(l.Next.Args); err == nil {
			s.Scope, s.Pattern = o.branch(in.Scope), in.Pattern
		}
	}
	if s.Scope != nil && l.Kind != investigate.KindQuiet && l.Kind != investigate.KindRestart {
		s.Comparison = &core.CompareInput{Scope: s.Scope.Pinned()}
		return s
	}
	// What stopped has no events to compare, so the lead's time is compared with the rest.
	s.Comparison = &core.CompareInput{Scope: o.Scope.AnyLevel().Pinned(), SelectFrom: query.FormatTime(l.Since)}
	if s.Comparison.Service = query.JoinNames(l.Service); l.Until != nil {
		s.Comparison.SelectTo = query.FormatTime(*l.Until)
	}
	return s
}

func (o *Screen) openLead(l *investigate.Lead) {
	switch {
	case l.Sample != nil && (o.Scope.Saved || l.Next == nil):
		o.UI.Push(events.NewEvent(o.UI, o.Scope, *sampleEvent(*l.Sample, l.Level, l.Service)))
	case l.Next != nil:
		next := *l.Next
		next.Title = l.Title
		o.runSuggestion(next)
	default:
		o.UI.Tell("This lead names no events.")
	}
}
