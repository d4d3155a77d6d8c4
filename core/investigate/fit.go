package investigate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
)

// cut is one way to make a package smaller.
type cut struct {
	// loses names what is lost, for the budget note.
	loses string
	apply func(*Package)
	// repeats is set for a cut that takes one item at a time.
	repeats bool
}

// cuts lists them with the least valuable loss first. Those that hit only
// oversized parts come before those that hit every package.
func cuts() []cut {
	return []cut{
		{loses: "long texts", apply: func(p *Package) { p.shortenTexts(400, 300) }},
		{loses: "services", apply: func(p *Package) { p.keepServices(4) }},
		{loses: "trace ids", apply: (*Package).keepOneTraceID},
		{loses: "suggestions", apply: func(p *Package) { p.dropSuggestionsOver(1500) }},
		{loses: "state changes", apply: func(p *Package) { p.StateChanges = first(p.StateChanges, 8) }},
		{loses: "warnings", apply: func(p *Package) { p.keepWarnings(8, 400) }},
		{loses: "trace lines", apply: func(p *Package) { p.keepTraceLines(4) }},
		{loses: "details of later leads", apply: func(p *Package) { p.trimLeads(2) }},
		{loses: "histograms", apply: (*Package).dropSteadyHistograms},
		{loses: "long texts", apply: func(p *Package) { p.shortenTexts(160, 0) }},
		{loses: "traces", apply: func(p *Package) { p.Correlations = first(p.Correlations, 3) }},
		{apply: func(p *Package) { p.Quiet = first(p.Quiet, 4) }},
		{apply: func(p *Package) { p.dropEvidence(DefaultEvidence) }, repeats: true},
		{apply: (*Package).dropSteadyRow, repeats: true},
		{loses: "suggestions", apply: func(p *Package) { p.Suggestions = first(p.Suggestions, 4) }},
		{loses: "trace lines", apply: func(p *Package) { p.keepTraceLines(2) }},
		{loses: "traces", apply: func(p *Package) { p.Correlations = first(p.Correlations, 2) }},
		{loses: "details of later leads", apply: func(p *Package) { p.trimLeads(1) }},
		{loses: "long texts", apply: func(p *Package) { p.shortenTexts(80, 0) }},
		// A shortened pattern no longer selects its events, so rows go first.
		{apply: func(p *Package) { p.dropEvidence(DefaultEvidence / 2) }, repeats: true},
		{loses: "long patterns", apply: func(p *Package) { p.shortenPatterns(600) }},
		{loses: "long patterns", apply: func(p *Package) { p.shortenPatterns(200) }},
		{apply: func(p *Package) { p.dropEvidence(3) }, repeats: true},
		{loses: "services", apply: func(p *Package) { p.keepServices(1) }},
		{loses: "later leads", apply: func(p *Package) { p.Leads = first(p.Leads, 3) }},
		{loses: "long names", apply: (*Package).shortenNames},
		{loses: "traces", apply: func(p *Package) { p.Correlations = first(p.Correlations, 0) }},
		{loses: "suggestions", apply: func(p *Package) { p.Suggestions = first(p.Suggestions, len(p.Suggestions)-1) }, repeats: true},
		{loses: "state changes", apply: func(p *Package) { p.StateChanges = first(p.StateChanges, 1) }},
		{loses: "warnings", apply: func(p *Package) { p.keepWarnings(3, 120) }},
		{apply: func(p *Package) { p.Quiet = first(p.Quiet, 1) }},
		{apply: func(p *Package) { p.dropEvidence(1) }, repeats: true},
		{loses: "marks", apply: func(p *Package) { p.Marks, p.Recovered = nil, first(p.Recovered, 1) }},
		{loses: "later leads", apply: func(p *Package) { p.Leads = first(p.Leads, 1) }},
		{loses: "details of the lead", apply: func(p *Package) { p.trimLeads(0) }},
		{loses: "details of the lead", apply: (*Package).bareLeads},
	}
}

// Fit drops the least valuable parts until the package, as one line of JSON,
// has at most limit bytes. The counts still add up, and BudgetNote says what
// was cut. The summary, one lead and one pattern always stay, which takes a few kilobytes.
// A package without a lead is held to less, as it has little to say.
func (p *Package) Fit(limit int) {
	if len(p.Leads) == 0 && p.Summary.Examined.Counts {
		limit = min(limit, calmBudget)
	}
	var lost []string
	size := p.size()
	for _, c := range cuts() {
		for again := true; again && size > limit; {
			c.apply(p)
			if p.size() == size {
				break
			}
			if c.loses != "" && !slices.Contains(lost, c.loses) {
				lost = append(lost, c.loses)
			}
			p.BudgetNote = p.budgetNote(lost)
			size, again = p.size(), c.repeats
		}
	}
}

// size counts the bytes of the JSON, with C1 controls escaped as they are for a terminal.
func (p *Package) size() int {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(p) != nil {
		return 0 // the caller's own encoding reports it
	}
	size := out.Len()
	for _, r := range out.String() {
		if r >= 0x80 && r < 0xa0 {
			size += len(`\u0080`) - 2
		}
	}
	return size
}

func (p *Package) budgetNote(lost []string) string {
	var notes []string
	if hidden := p.Summary.DistinctPatterns - len(p.Evidence); hidden > 0 {
		notes = append(notes, fmt.Sprintf("Not shown: %s, with %s.", doc.Counted(int64(hidden), "other pattern"), doc.Counted(p.Summary.OtherEvents, "event")))
	}
	if hidden := p.Summary.QuietTotal - len(p.Quiet); hidden > 0 {
		notes = append(notes, fmt.Sprintf("Not shown: %s.", doc.Counted(int64(hidden), "more quiet row")))
	}
	if len(lost) > 0 {
		notes = append(notes, "Cut to fit: "+strings.Join(lost, ", ")+".")
	}
	if len(notes) == 0 {
		return ""
	}
	return strings.Join(notes, " ") + fmt.Sprintf(" For more, raise --max-evidence (up to %d) or narrow the scope.", MaxEvidence)
}

func first[T any](items []T, n int) []T { return items[:max(0, min(n, len(items)))] }

// dropEvidence drops the last row that is not the opener, if more than keep remain.
func (p *Package) dropEvidence(keep int) {
	if len(p.Evidence) <= keep {
		return
	}
	last := len(p.Evidence) - 1
	if p.Evidence[last].Opens {
		last--
	}
	dropped := p.Evidence[last]
	p.Summary.OtherEvents += dropped.Count
	p.Evidence = slices.Delete(p.Evidence, last, last+1)
	p.Correlations = slices.DeleteFunc(p.Correlations, func(c Correlation) bool { return c.PatternID == dropped.ID })
}

// dropSteadyRow drops the last row if it did not change, while more than a few remain.
func (p *Package) dropSteadyRow() {
	if n := len(p.Evidence); n > 0 && p.Evidence[n-1].Trend == Steady {
		p.dropEvidence(DefaultEvidence * 2 / 3)
	}
}

// trimLeads leaves the leads after the first few with what fits in a line or two.
func (p *Package) trimLeads(keep int) {
	for i := keep; i < len(p.Leads); i++ {
		lead := &p.Leads[i]
		lead.Chart, lead.Sample, lead.Related, lead.SeenIn = nil, nil, first(lead.Related, 0), first(lead.SeenIn, maxRoutes)
		if lead.Impact != nil {
			lead.Impact.Routes = first(lead.Impact.Routes, 1)
		}
		if lead.Next != nil && len(lead.Next.Command) > 2*maxLineChars {
			lead.Next = nil
		}
	}
}

// bareLeads is the last resort, for names and values made of characters that JSON must escape.
func (p *Package) bareLeads() {
	for i := range p.Leads {
		lead := &p.Leads[i]
		lead.SharedFields, lead.SeenIn, lead.After, lead.Next = first(lead.SharedFields, 1), first(lead.SeenIn, 0), nil, nil
	}
}

func (p *Package) shortenTexts(message, stack int) {
	for i := range p.Evidence {
		sample := &p.Evidence[i].Sample
		sample.Message = shorten(sample.Message, message)
		sample.Error = shorten(sample.Error, message)
		if sample.Stack = shorten(sample.Stack, stack); stack == 0 {
			sample.Stack = ""
		}
	}
	for i := range p.Leads {
		// The first lead's stack trace is worth more than any row.
		if sample := p.Leads[i].Sample; sample != nil {
			sample.Message, sample.Error = shorten(sample.Message, max(message, maxTraceMessageChars)), shorten(sample.Error, max(message, maxTraceMessageChars))
			if i > 0 {
				sample.Stack = ""
			}
		}
	}
	for _, c := range p.Correlations {
		for i := range c.Sample {
			c.Sample[i].Message, c.Sample[i].Error = shorten(c.Sample[i].Message, message), shorten(c.Sample[i].Error, message)
		}
	}
	for i := range p.StateChanges {
		change := &p.StateChanges[i]
		change.Before, change.After = shorten(change.Before, message), shorten(change.After, message)
	}
}

func (p *Package) shortenPatterns(limit int) {
	for i := range p.Evidence {
		e := &p.Evidence[i]
		if short := shorten(e.Pattern, limit); short != e.Pattern {
			e.Pattern, e.PatternCut = short, true
		}
	}
	for i := range p.Quiet {
		q := &p.Quiet[i]
		q.Pattern, q.Companion = shorten(q.Pattern, limit), shorten(q.Companion, limit)
	}
}

func (p *Package) shortenNames() {
	names := []*string{&p.Summary.Source, &p.Summary.Index, &p.Summary.Service, &p.Summary.Query, &p.Summary.Pattern}
	if len(p.Summary.Where) > 4 {
		p.Summary.Where = append(p.Summary.Where[:3:3], "…")
	}
	for i := range p.Summary.Where {
		names = append(names, &p.Summary.Where[i])
	}
	for i := range p.Evidence {
		e := &p.Evidence[i]
		names = append(names, &e.Sample.ID, &e.Sample.Index)
		for s := range e.Services {
			names = append(names, &e.Services[s])
		}
		for s := range e.SharedFields {
			names = append(names, &e.SharedFields[s].Field)
		}
	}
	for i := range p.Leads {
		lead := &p.Leads[i]
		names = append(names, &lead.Service)
		for s := range lead.SharedFields {
			names = append(names, &lead.SharedFields[s].Field)
		}
		if lead.Impact != nil {
			for s := range lead.Impact.Routes {
				names = append(names, &lead.Impact.Routes[s])
			}
		}
		if mark := lead.After; mark != nil {
			names = append(names, &mark.Service, &mark.Instance, &mark.From, &mark.To)
		}
		for s := range lead.SeenIn {
			names = append(names, &lead.SeenIn[s])
		}
	}
	for i := range p.Quiet {
		names = append(names, &p.Quiet[i].Service)
	}
	for i := range p.StateChanges {
		names = append(names, &p.StateChanges[i].Field)
	}
	for _, name := range names {
		*name = shorten(*name, maxValueChars)
	}
}

func (p *Package) keepServices(n int) {
	for i := range p.Evidence {
		e := &p.Evidence[i]
		e.MoreServices += max(0, len(e.Services)-n)
		e.Services = first(e.Services, n)
	}
	for i := range p.Correlations {
		p.Correlations[i].Services = first(p.Correlations[i].Services, 3*n)
	}
}

func (p *Package) keepOneTraceID() {
	for i := range p.Evidence {
		p.Evidence[i].TraceIDs = first(p.Evidence[i].TraceIDs, 1)
	}
	p.TraceIDs = first(p.TraceIDs, maxCorrelations)
}

func (p *Package) keepTraceLines(n int) {
	for i := range p.Correlations {
		p.Correlations[i].Sample = excerpt(p.Correlations[i].Sample, n)
	}
}

func (p *Package) keepWarnings(n, chars int) {
	p.Warnings = first(p.Warnings, n)
	for i := range p.Warnings {
		p.Warnings[i].Message = shorten(p.Warnings[i].Message, chars)
	}
}

// dropSuggestionsOver drops long suggestions, but not all: a shortened one would not run.
func (p *Package) dropSuggestionsOver(size int) {
	short := slices.DeleteFunc(slices.Clone(p.Suggestions), func(s Suggestion) bool { return len(s.Command)+len(s.Args) > size })
	if len(short) > 0 {
		p.Suggestions = short
	}
}

func (p *Package) dropSteadyHistograms() {
	for i := range p.Evidence {
		if p.Evidence[i].Trend == Steady {
			p.Evidence[i].Histogram = []int64{}
		}
	}
}
