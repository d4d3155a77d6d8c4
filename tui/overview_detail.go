package tui

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/widget"
)

func (o *overview) fillDetail(cells, rows int) {
	var lines []line
	f, _ := chosen(&o.patterns, o.findings)
	switch {
	case f.evidence != nil:
		lines = o.describe(f, cells)
	case f.quiet != nil:
		lines = o.describeQuiet(f.quiet, cells)
	case f.isRest():
		lines = line{muted("These events belong to patterns of lower rank. "), plain(o.evidence.BudgetNote)}.Wrap(cells, 0)
	}
	o.detail.SetLines(append(lines, o.excerptLines(f, cells, rows-len(lines))...))
}

// describe begins with what the failures share, so that the smallest pane shows it.
func (o *overview) describe(f finding, cells int) []line {
	e := f.evidence
	roomy := cells >= 60
	var lines []line
	part := func(more ...line) {
		if len(lines) > 0 && len(more) > 0 && roomy {
			lines = append(lines, nil)
		}
		lines = append(lines, more...)
	}
	part(sharedLines(e.SharedFields, cells)...)
	first, rest, _ := strings.Cut(e.Sample.Message, "\n")
	part(line{strong(first)}.Wrap(cells, 0)...)

	layout := clockLayout(o.scope.window) + millis
	facts := []line{fact("trend", styled(f.ink(), string(e.Trend)), plain(trendWords(e, roomy)))}
	if !e.FirstSeen.IsZero() {
		first := fact("first", plain(clock(e.FirstSeen, layout)))
		if onset := o.scope.onset; e.Opens {
			first = append(first, widget.Warning.Of("  ▲ the onset"))
		} else if !onset.IsZero() && e.FirstSeen.After(onset) {
			first = append(first, muted("  "+elapsed(e.FirstSeen.Sub(onset))+" after the onset"))
		}
		facts = append(facts, first, fact("last", plain(clock(e.LastSeen, layout))))
	}
	facts = append(facts, fact("events", plain(f.count()),
		muted(fmt.Sprintf("  %s of all, %s", share(e.Count, o.evidence.Summary.TotalMatches), accuracyWords(e.Accuracy)))))
	if e.Level != "" {
		facts = append(facts, fact("level", levelName(e.Level)))
	}
	if len(e.Services) > 0 {
		facts = append(facts, fact("services", o.app.services.list(e.Services, ", ")...))
	}
	room := 3 * cells
	if rest+e.Sample.Stack != "" {
		room = cells - factIndent // the frames follow in full
	}
	facts = append(facts, fact("pattern", templateLine(e.Pattern, widget.Text).Truncate(room)...))
	part(wrapped(append(facts, o.baselineFact()...), cells, factIndent)...)
	part(stackLines(rest+"\n"+e.Sample.Stack, cells)...)
	return lines
}

func sharedLines(shared []investigate.SharedField, cells int) []line {
	const bar = 12
	width := widget.Widest(shared, cells/2, func(s investigate.SharedField) string { return s.Field + "=" + s.Value })
	var lines []line
	for _, s := range shared {
		name := line{plain(s.Field + "="), styled(widget.Slot|widget.Bold, s.Value)}
		here, elsewhere := doc.Percent(s.Share), doc.Percent(s.BackgroundShare)
		words := line{strong(fmt.Sprintf("%4s", here)), muted(" here, " + elsewhere + " elsewhere")}
		if width+bar+4+words.Width() > cells {
			words = line{widget.Gap(1), strong(here), muted(" vs " + elsewhere)}
			lines = append(lines, append(name.Truncate(cells-words.Width()), words...))
			continue
		}
		columns := widget.Columns{{Width: width}, {Width: bar}, {Width: widget.Rest}}
		lines = append(lines, columns.Row(name, line{widget.Slot.Of(widget.Bar(s.Share, 1, bar))}, words))
	}
	return lines
}

func trendWords(e *investigate.Evidence, roomy bool) string {
	switch {
	case e.Trend == investigate.Unknown:
		return ": there is no baseline"
	case e.Factor > 0:
		return fmt.Sprintf(": %s its usual rate, %s in the baseline", factor(e.Factor), doc.Count(e.BaselineCount))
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

func (o *overview) baselineFact() []line {
	b := o.evidence.Summary.Baseline
	if b == nil {
		return nil
	}
	return []line{fact("baseline", plain(rangeText(b.Range)), muted("  "+string(b.Origin)))}
}

func (o *overview) describeQuiet(q *investigate.Quiet, cells int) []line {
	headline := templateLine(q.Pattern, widget.Bold)
	if q.WholeService {
		headline = line{strong("Every line of "), o.app.services.name(q.Service)}
	}
	facts := []line{
		fact("events", styled(widget.Quiet|widget.Bold, doc.Count(q.Count)), plain(", "+doc.Count(q.Expected)+" expected")),
		fact("since", plain(clock(q.Since, clockLayout(o.scope.window))), muted("  for "+elapsed(q.Until.Sub(q.Since).Round(time.Second)))),
		fact("service", o.app.services.name(q.Service)),
	}
	return append(headline.Wrap(cells, 0), wrapped(append(facts, o.baselineFact()...), cells, factIndent)...)
}
