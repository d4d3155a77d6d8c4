package investigate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
)

// Document lays the package out for a terminal or an incident channel.
func (p *Package) Document() *doc.Doc {
	d := &doc.Doc{}
	title := "Investigation of " + p.Summary.Source
	if p.Summary.Index != "" {
		title += " › " + p.Summary.Index
	}
	if !p.Summary.Complete {
		title += " (incomplete)"
	}
	d.Title(title)
	p.pinSection(d)
	p.overview(d)
	p.leadSection(d)
	if slices.ContainsFunc(p.Evidence, func(e Evidence) bool { return e.Trend == New || e.Trend == Rising }) {
		p.patternTable(d)
		p.appearances(d)
		p.quietTable(d)
	} else { // what went quiet is then the only news
		p.quietTable(d)
		p.patternTable(d)
	}
	if p.Muted != nil {
		d.Line(doc.Faint, fmt.Sprintf("Muted: %s, with %s.", doc.Counted(int64(p.Muted.Patterns), "pattern"), doc.Counted(p.Muted.Events, "event")))
	}
	p.sharedTable(d)
	p.stateTable(d)
	p.traceTables(d)
	if len(p.Suggestions) > 0 {
		d.Heading("Suggested queries")
	}
	for _, suggestion := range p.Suggestions {
		d.Line(doc.Plain, suggestion.Title)
		d.Code(suggestion.Command)
	}
	d.Warnings(p.Warnings)
	d.Heading("Notes")
	d.Line(doc.Faint, p.BudgetNote)
	d.Line(doc.Faint, p.Notice)
	return d
}

func (p *Package) overview(d *doc.Doc) {
	s := &p.Summary
	events := doc.Counted(s.TotalMatches, "event")
	if s.Level != "" {
		events += " at " + string(s.Level) + " or worse"
	}
	var window, baseline, timeline string
	if s.Window().Bounded() {
		window = between(s.Window())
	}
	if s.Baseline != nil {
		baseline = between(s.Baseline.Range) + " (" + string(s.Baseline.Origin) + ")"
	} else if s.TotalMatches > 0 {
		baseline = "none, so trends are unknown"
	}
	if s.TotalMatches > 0 {
		timeline = sparkline(s.Timeline.Counts, timelineCells)
	}
	d.Facts(
		[2]string{"Onset", p.onsetWords()},
		[2]string{"Changes", p.changeWords()},
		[2]string{"Matched", events + ", in " + doc.Counted(int64(s.DistinctPatterns), "pattern")},
		[2]string{"Service", s.Service},
		[2]string{"Query", s.Query},
		[2]string{"DQL", s.DQL},
		[2]string{"Where", strings.Join(s.Where, " and ")},
		[2]string{"Pattern", s.Pattern},
		[2]string{"Window", window},
		[2]string{"Baseline", baseline},
		[2]string{"Timeline", timeline},
	)
}

// sparkline shows an empty cell as a dot, since Markdown folds blanks away.
func sparkline(counts []int64, width int) string {
	return strings.ReplaceAll(doc.Sparkline(counts, width), " ", "·")
}

func (p *Package) onsetWords() string {
	switch s := &p.Summary; {
	case s.Onset == nil && s.Baseline != nil && s.TotalMatches > 0:
		return "none found; what was already going wrong in the baseline shows as steady"
	case s.Onset == nil:
		return "none found"
	}
	words := doc.Time(*p.Summary.Onset)
	if at := slices.IndexFunc(p.Evidence, func(e Evidence) bool { return e.Opens }); at >= 0 {
		words += fmt.Sprintf(", with pattern %d", p.Evidence[at].Rank)
		if services := p.Evidence[at].Services; len(services) == 1 {
			words += " in " + services[0]
		}
	} else if len(p.Quiet) > 0 && p.Quiet[0].Service != "" && p.Quiet[0].Since.Sub(*p.Summary.Onset).Abs() <= p.Summary.Timeline.Step() {
		words += ", as lines of " + p.Quiet[0].Service + " went quiet"
	}
	return words
}

func (p *Package) changeWords() string {
	var parts []string
	for _, trend := range []Trend{New, Rising, Falling} {
		count := 0
		for i := range p.Evidence {
			if p.Evidence[i].Trend == trend {
				count++
			}
		}
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, trend))
		}
	}
	if len(p.Quiet) > 0 {
		parts = append(parts, fmt.Sprintf("%d quiet", len(p.Quiet)))
	}
	if len(parts) > 0 && (len(p.Evidence) < p.Summary.DistinctPatterns || len(p.Quiet) < p.Summary.QuietTotal) {
		return strings.Join(parts, ", ") + " among those shown"
	}
	return strings.Join(parts, ", ")
}

// clock writes a time of the window, with its date only if the window has several.
func (p *Package) clock(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	if s := &p.Summary; s.From.Format(time.DateOnly) == s.To.Add(-1).Format(time.DateOnly) {
		return t.UTC().Format(time.TimeOnly)
	}
	return t.UTC().Format(time.DateTime)
}

func (p *Package) patternTable(d *doc.Doc) {
	if len(p.Evidence) == 0 {
		return
	}
	tones := map[string]doc.Tone{}
	var rows [][]string
	for i := range p.Evidence {
		e := &p.Evidence[i]
		trend, count := string(e.Trend), doc.Count(e.Count)
		switch e.Trend {
		case New:
			trend, tones["NEW"] = "NEW", doc.Bad
		case Rising:
			if e.Factor > 0 {
				trend = "×" + doc.Number(e.Factor)
			}
			tones[trend] = doc.Alert
		case Steady:
			if e.BaselineCount == 0 {
				trend = "unseen"
			}
		case Unknown:
			trend = ""
		}
		if e.Accuracy == logs.Estimated {
			count = "≈" + count
		}
		rows = append(rows, []string{
			strconv.Itoa(e.Rank), trend, count, sparkline(e.Histogram, sparklineCells), p.clock(e.FirstSeen),
			e.serviceWords(), shorten(e.Pattern, maxLineChars),
		})
	}
	d.Heading("Patterns")
	d.Table([]doc.Column{
		{Name: "No.", Right: true}, {Name: "Trend", Tones: tones}, {Name: "Events", Right: true},
		{Name: "Over time"}, {Name: "First"}, {Name: "Service"}, {Name: "Pattern"},
	}, rows)
}

func (e *Evidence) serviceWords() string {
	if len(e.Services) == 0 {
		return ""
	}
	words := shorten(e.Services[0], maxTitleChars)
	if more := len(e.Services) - 1 + e.MoreServices; more > 0 {
		words += " +" + strconv.Itoa(more)
	}
	return words
}

func (p *Package) appearances(d *doc.Doc) {
	fresh := slices.DeleteFunc(slices.Clone(p.Evidence), func(e Evidence) bool { return e.Order == 0 || e.FirstSeen.IsZero() })
	if len(fresh) == 0 {
		return
	}
	slices.SortFunc(fresh, func(x, y Evidence) int { return cmp.Compare(x.Order, y.Order) })
	var rows [][]string
	for _, e := range first(fresh, maxAppearances) {
		var offset string
		if p.Summary.Onset != nil {
			offset = signed(e.FirstSeen.Sub(*p.Summary.Onset))
		}
		line, _, _ := strings.Cut(cmp.Or(e.Sample.Message, e.Pattern), "\n")
		rows = append(rows, []string{p.clock(e.FirstSeen), offset, strconv.Itoa(e.Rank), string(e.Level), e.serviceWords(), shorten(line, maxLineChars)})
	}
	d.Heading("The first new patterns, as they appeared")
	d.Table([]doc.Column{{Name: "Time"}, {Name: "After onset", Right: true}, {Name: "No.", Right: true}, {Name: "Level"}, {Name: "Service"}, {Name: "First event"}}, rows)
}

func signed(d time.Duration) string {
	if d.Abs() >= 10*time.Second {
		d = d.Round(time.Second)
	}
	if d < 0 {
		return d.Round(time.Millisecond).String()
	}
	return "+" + d.Round(time.Millisecond).String()
}

func (p *Package) quietTable(d *doc.Doc) {
	var rows [][]string
	for _, q := range p.Quiet {
		what, until := shorten(q.Pattern, maxLineChars), ""
		if q.WholeService {
			what = "(the whole service)"
		} else if q.Companion != "" {
			what += " (usually in step with " + quoted(q.Companion) + ")"
		}
		if q.Until.Before(p.Summary.To) {
			until = p.clock(q.Until)
		}
		rows = append(rows, []string{doc.Count(q.Count), doc.Count(q.Expected), sparkline(q.Histogram, sparklineCells), p.clock(q.Since), until, q.Service, what})
	}
	section(d, "Went quiet", rows, doc.Column{Name: "Events", Right: true}, doc.Column{Name: "Expected", Right: true},
		doc.Column{Name: "Over time"}, doc.Column{Name: "Since"}, doc.Column{Name: "Until"}, doc.Column{Name: "Service"}, doc.Column{Name: "Pattern"})
}

func (p *Package) sharedTable(d *doc.Doc) {
	var rows [][]string
	for i := range p.Evidence {
		for _, s := range p.Evidence[i].SharedFields {
			rows = append(rows, []string{strconv.Itoa(p.Evidence[i].Rank), doc.Percent(s.Share), doc.Percent(s.BackgroundShare), s.Field + "=" + s.Value})
		}
	}
	section(d, "What the events share", rows, doc.Column{Name: "No.", Right: true}, doc.Column{Name: "In the pattern", Right: true},
		doc.Column{Name: "Elsewhere in its service", Right: true}, doc.Column{Name: "Value"})
}

func (p *Package) stateTable(d *doc.Doc) {
	var rows [][]string
	for _, c := range p.StateChanges {
		rows = append(rows, []string{c.Source + "/" + c.Endpoint, doc.Time(c.SnapshotAt), c.Field, cmp.Or(c.Before, "(absent)") + " → " + cmp.Or(c.After, "(absent)")})
	}
	section(d, "State that differs from before the onset", rows, doc.Column{Name: "Endpoint"}, doc.Column{Name: "Snapshot"}, doc.Column{Name: "Field"}, doc.Column{Name: "Then → now"})
}

func section(d *doc.Doc, heading string, rows [][]string, columns ...doc.Column) {
	if len(rows) > 0 {
		d.Heading(heading)
		d.Table(columns, rows)
	}
}

// traceTables shows the lines of the first request, and the course of the others.
func (p *Package) traceTables(d *doc.Doc) {
	if len(p.Correlations) == 0 {
		return
	}
	c := &p.Correlations[0]
	heading := "Request " + c.TraceID
	if rank := p.rankOf(c); rank != "" {
		heading = "Request " + c.TraceID + ", hit by pattern " + rank
	}
	d.Heading(heading)
	d.Line(doc.Faint, c.words())
	var rows [][]string
	for _, event := range c.Sample {
		var offset string
		if !event.Time.IsZero() {
			offset = signed(event.Time.Sub(c.Sample[0].Time))
		}
		line, _, _ := strings.Cut(event.Text(), "\n")
		rows = append(rows, []string{offset, string(event.Level), event.Service, line})
	}
	levels := map[string]doc.Tone{string(logs.Warn): doc.Alert, string(logs.Error): doc.Bad, string(logs.Fatal): doc.Bad}
	d.Table([]doc.Column{{Name: "At", Right: true}, {Name: "Level", Tones: levels}, {Name: "Service"}, {Name: "Message"}}, rows)

	var others [][]string
	for _, other := range p.Correlations[1:] {
		others = append(others, []string{p.rankOf(&other), other.TraceID, other.words()})
	}
	section(d, "Other requests that were hit", others, doc.Column{Name: "No.", Right: true}, doc.Column{Name: "Request"}, doc.Column{Name: "Course"})
}

// rankOf is empty for a request that a quiet row led to.
func (p *Package) rankOf(c *Correlation) string {
	if at := slices.IndexFunc(p.Evidence, func(e Evidence) bool { return e.ID == c.PatternID }); at >= 0 {
		return strconv.Itoa(p.Evidence[at].Rank)
	}
	return ""
}

func (c *Correlation) words() string {
	words := doc.Counted(int64(c.Events), "event")
	if c.Partial {
		words = "At least " + words
	}
	if c.DurationMs > 0 {
		words += " in " + (time.Duration(c.DurationMs) * time.Millisecond).String()
	}
	if len(c.Services) > 0 {
		words += ": " + strings.Join(c.Services, " → ")
	}
	if c.FirstError != nil && c.FirstError.Service != "" {
		words += fmt.Sprintf("; first %s in %s at %s", c.FirstError.Level, c.FirstError.Service, signed(time.Duration(c.FirstError.OffsetMs)*time.Millisecond))
	}
	return words
}
