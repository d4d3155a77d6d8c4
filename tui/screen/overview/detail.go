package overview

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/doc/glyph"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

func (o *Screen) fillDetail(cells, rows int) {
	if l := o.lead(); l != nil {
		o.detail.SetLines(o.describeLead(l, cells))
		return
	}
	var lines []line
	f, _ := widget.Chosen(&o.patterns, o.findings)
	switch {
	case f.evidence != nil:
		lines = o.describe(f, cells)
	case f.quiet != nil:
		lines = o.describeQuiet(f.quiet, cells)
	case f.muted:
		lines = line{show.Muted("These patterns are counted and not listed, unless they become a lead. Enter lists them, to unmute any.")}.Wrap(cells, 0)
	case f.isRest():
		lines = line{show.Muted("These events belong to patterns of lower rank. "), show.Plain(o.evidence.BudgetNote)}.Wrap(cells, 0)
	}
	o.detail.SetLines(append(lines, o.excerptLines(f, cells, rows-len(lines))...))
}

// roomyDetail is the width from which the Detail pane spends rows on spacing.
const roomyDetail = 60

// paragraphs joins the parts that are not empty.
func paragraphs(cells int, parts ...[]line) []line {
	var lines []line
	for _, part := range parts {
		if len(lines) > 0 && len(part) > 0 && cells >= roomyDetail {
			lines = append(lines, nil)
		}
		lines = append(lines, part...)
	}
	return lines
}

// describe begins with what the failures share, so that the smallest pane shows it.
func (o *Screen) describe(f finding, cells int) []line {
	e := f.evidence
	sample := sampleEvent(e.Sample, e.Level, "")
	stack := show.StackLines(sample, cells)
	layout := show.ClockLayout(o.Scope.Window) + show.Millis
	facts := []line{show.Fact("trend", show.Styled(f.ink(), string(e.Trend)), show.Plain(trendWords(e, cells >= roomyDetail)))}
	if !e.FirstSeen.IsZero() {
		first := show.Fact("first", show.Plain(o.UI.Clock.At(e.FirstSeen, layout)))
		if onset := o.Scope.Onset; e.Opens {
			first = append(first, widget.Warning.Of("  ▲ the onset"))
		} else if !onset.IsZero() && e.FirstSeen.After(onset) {
			first = append(first, show.Muted("  "+doc.Duration(e.FirstSeen.Sub(onset))+" after the onset"))
		}
		facts = append(facts, first, show.Fact("last", show.Plain(o.UI.Clock.At(e.LastSeen, layout))))
	}
	facts = append(facts, show.Fact("events", show.Plain(f.count()),
		show.Muted(fmt.Sprintf("  %s of all, %s", show.Share(e.Count, o.evidence.Summary.TotalMatches), accuracyWords(e.Accuracy)))))
	if e.Level != "" {
		facts = append(facts, show.Fact("level", show.Level(e.Level)))
	}
	if len(e.Services) > 0 {
		facts = append(facts, show.Fact("services", o.UI.Inks.List(e.Services, ", ")...))
	}
	room := 3 * cells
	if stack != nil {
		room = cells - show.FactIndent // the frames follow in full
	}
	facts = append(facts, show.Fact("pattern", show.Template(e.Pattern, widget.Text).Truncate(room)...))
	return paragraphs(cells, sharedLines(e.SharedFields, cells), show.Headline(sample, cells),
		show.Wrapped(append(facts, o.baselineFact()...), cells, show.FactIndent), stack)
}

func sharedLines(shared []investigate.SharedField, cells int) []line {
	const bar = 12
	width := widget.Widest(shared, cells/2, func(s investigate.SharedField) string { return s.Field + "=" + s.Value })
	var lines []line
	for _, s := range shared {
		name := line{show.Plain(s.Field + "="), show.Styled(widget.Slot|widget.Bold, s.Value)}
		here, elsewhere := doc.Percent(s.Share), doc.Percent(s.BackgroundShare)
		words := line{show.Strong(fmt.Sprintf("%4s", here)), show.Muted(" here, " + elsewhere + " elsewhere")}
		if width+bar+4+words.Width() > cells {
			words = line{widget.Gap(1), show.Strong(here), show.Muted(" vs " + elsewhere)}
			lines = append(lines, append(name.Truncate(cells-words.Width()), words...))
			continue
		}
		columns := widget.Columns{{Width: width}, {Width: bar}, {Width: widget.Rest}}
		lines = append(lines, columns.Row(name, line{widget.Slot.Of(glyph.Bar(s.Share, 1, bar))}, words))
	}
	return lines
}

func trendWords(e *investigate.Evidence, roomy bool) string {
	switch {
	case e.Trend == investigate.Unknown:
		return ": there is no baseline"
	case e.Factor > 0:
		return fmt.Sprintf(": %s its usual rate, %s in the baseline", doc.Factor(e.Factor), doc.Count(e.BaselineCount))
	case e.BaselineCount == 0 && e.Order > 0 && roomy:
		return ": none in the baseline; the " + humanize.Ordinal(e.Order) + " to appear"
	case e.BaselineCount == 0:
		return ": none in the baseline"
	}
	return ": " + doc.Count(e.BaselineCount) + " in the baseline"
}

func accuracyWords(accuracy logs.Accuracy) string {
	switch accuracy {
	case logs.Exact:
		return "counted exactly"
	case logs.Matched:
		return "counted by its words"
	}
	return "estimated"
}

func (o *Screen) baselineFact() []line {
	b := o.evidence.Summary.Baseline
	if b == nil {
		return nil
	}
	return []line{show.Fact("baseline", show.Plain(o.UI.Clock.Range(b.Range)), show.Muted("  "+string(b.Origin)))}
}

func (o *Screen) describeQuiet(q *investigate.Quiet, cells int) []line {
	headline := show.Template(q.Pattern, widget.Bold)
	if q.WholeService {
		headline = line{show.Strong("Every line of "), o.UI.Inks.Name(q.Service)}
	}
	facts := []line{
		show.Fact("events", show.Styled(widget.Quiet|widget.Bold, doc.Count(q.Count)), show.Plain(", "+doc.Count(q.Expected)+" expected")),
		show.Fact("since", show.Plain(o.Time(q.Since)), show.Muted("  for "+doc.Duration(q.Until.Sub(q.Since).Round(time.Second)))),
		show.Fact("service", o.UI.Inks.Name(q.Service)),
	}
	return append(headline.Wrap(cells, 0), show.Wrapped(append(facts, o.baselineFact()...), cells, show.FactIndent)...)
}
