package overview

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// leadText writes leads as sentences, for a pane of some width.
type leadText struct {
	page  *screen.Page
	cells int
	// indent is where the sentences begin, after the name of the kind.
	indent int
}

func (o *Screen) leadText(cells int) leadText {
	kinds := widget.Widest(o.evidence.Leads, len(investigate.KindRestart), func(l investigate.Lead) string { return string(l.Kind) })
	return leadText{&o.Page, cells, kinds + 1}
}

// maxRelatedRows bounds a related change, whose whole title the Detail pane has.
const maxRelatedRows = 4

// leadID stays the same across refreshes, while the figures in a title move.
func leadID(l *investigate.Lead) string {
	about := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, l.Title)
	if len(l.PatternIDs) > 0 {
		about = l.PatternIDs[0]
	}
	return fmt.Sprint("lead ", l.Kind, " ", l.Service, " ", about)
}

func kindInk(kind investigate.Kind) widget.Style {
	switch kind {
	case investigate.KindError, investigate.KindRestart:
		return widget.Error
	case investigate.KindQuiet, investigate.KindDetour:
		return widget.Quiet
	}
	return widget.Warning
}

// rows gives the whole title, then at most factRows rows of facts and at most
// related of the changes that were folded into the lead.
func (t leadText) rows(l *investigate.Lead, factRows, related int) []line {
	room := t.cells - t.indent
	title := widget.Join(widget.Gap(2), line{t.service(l.Service, widget.Bold)}, show.Template(l.Title, widget.Bold))
	if t.page.UI.Pins.Has(screen.Subject{Kind: "lead", Text: l.Title}) {
		title = append(line{show.PinMark()}, title...)
	}
	facts := widget.Flow(room, widget.Muted.Of(" · "), t.facts(l)...)
	rows := slices.Concat(title.Wrap(room, 0), facts[:min(len(facts), factRows)])
	for _, r := range l.Related[:min(len(l.Related), related)] {
		rows = append(rows, append(line{widget.Muted.Of("↳ ")}, t.related(r)...).WrapTo(room, 2, maxRelatedRows)...)
	}
	for i := range rows {
		margin := line{widget.Gap(t.indent)}
		if i == 0 {
			kind := show.Brief(strings.ToUpper(string(l.Kind)), t.indent-1)
			margin = line{(kindInk(l.Kind) | widget.Bold).Of(kind), widget.Gap(t.indent - widget.Width(kind))}
		}
		rows[i] = append(margin, rows[i]...)
	}
	return rows
}

func (t leadText) service(name string, style widget.Style) widget.Span {
	span := t.page.UI.Inks.Name(name)
	span.Style |= style
	return span
}

func (t leadText) related(r investigate.Related) line {
	return widget.Join(widget.Gap(2), line{t.service(r.Service, widget.Text)}, show.Template(r.Title, widget.Text))
}

// facts has the most telling first, as a small pane keeps only the first rows.
func (t leadText) facts(l *investigate.Lead) []line {
	facts := []line{t.period(l)}
	for _, s := range l.SharedFields {
		shared := line{show.Plain(s.Field + "="), show.Styled(widget.Slot|widget.Bold, s.Value)}
		if s.Share < 1 {
			shared = append(shared, show.Muted(" in "+doc.Percent(s.Share)))
		}
		facts = append(facts, shared)
	}
	if l.After != nil {
		facts = append(facts, append(line{show.Muted("after ")}, t.mark(*l.After)...))
	}
	facts = append(facts, impact(l, 1))
	if len(l.SeenIn) > 0 {
		facts = append(facts, append(line{show.Muted("seen in ")}, t.page.UI.Inks.List(l.SeenIn, ", ")...))
	}
	if l.Accuracy == logs.Estimated {
		facts = append(facts, line{show.Muted("estimated")})
	}
	return facts
}

// period says when a lead began and whether it is over.
func (t leadText) period(l *investigate.Lead) line {
	switch {
	case l.Since.IsZero():
		return nil
	case l.Until == nil:
		return line{show.Muted("since "), show.Plain(t.page.Time(l.Since)), widget.Warning.Of(", not over")}
	}
	return line{show.Plain(t.page.Time(l.Since) + "–" + t.page.Time(*l.Until)), widget.Success.Of(", over")}
}

func (t leadText) mark(m investigate.Mark) line {
	versions := m.To
	if m.From != "" {
		versions = m.From + " → " + m.To
	}
	text := widget.Join(widget.Gap(1), line{show.Plain(string(m.Kind))}, line{show.Styled(widget.Slot|widget.Bold, versions)})
	if where := cmp.Or(m.Instance, m.Service); where != "" {
		text = append(text, show.Muted(" of "), show.Plain(where))
	}
	return append(text, show.Muted(" at "+t.page.Time(m.At)))
}

// impact says how many requests a lead hit, and names at most this many of their routes.
func impact(l *investigate.Lead, routes int) line {
	hit := l.Impact
	if hit == nil {
		return nil
	}
	text := line{show.Muted("hit "), show.Plain(doc.Counted(hit.Requests, "request"))}
	if hit.Share > 0 {
		text = append(text, show.Muted(" ("+doc.Percent(hit.Share)+")"))
	}
	if len(hit.Routes) == 0 || len(hit.Routes) == 1 && routes == 1 && strings.Contains(l.Title, hit.Routes[0]) {
		return text
	}
	shown := hit.Routes[:min(len(hit.Routes), routes)]
	text = append(append(text, show.Muted(" on ")), show.Template(strings.Join(shown, ", "), widget.Text)...)
	if more := len(hit.Routes) - len(shown); more > 0 {
		text = append(text, show.Muted(fmt.Sprintf(" +%d", more)))
	}
	return text
}

// measure writes a value in a lead's unit.
func measure(value float64, unit investigate.Unit) string {
	switch unit {
	case investigate.UnitMs:
		return doc.Millis(value)
	case investigate.UnitShare:
		return doc.Percent(value)
	}
	return doc.Counted(int64(math.Round(value)), "event")
}
