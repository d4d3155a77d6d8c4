package investigate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
)

// leadSection tells each lead in a sentence, with its facts below it.
func (p *Package) leadSection(d *doc.Doc) {
	d.Heading("Where to look first")
	switch {
	case p.Leads == nil:
		d.Line(doc.Faint, "This package was saved by a version that made no leads; see the patterns.")
	case len(p.Leads) == 0 && p.Summary.Examined.Counts:
		d.Line(doc.Plain, "Nothing changed.")
	case len(p.Leads) == 0:
		d.Line(doc.Plain, "There was nothing to compare.")
	}
	for i := range p.Leads {
		lead := &p.Leads[i]
		tone := doc.Alert
		if lead.Kind == KindError || lead.Kind == KindRestart {
			tone = doc.Bad
		}
		d.Line(tone, fmt.Sprintf("Lead %d: %s %s", lead.Rank, strings.ToUpper(string(lead.Kind)), inService(lead.Service, lead.Title)))
		d.Facts(p.factsOf(lead)...)
		if i == 0 && lead.Sample != nil && lead.Sample.Stack != "" {
			d.Code(lead.Sample.Stack)
		}
	}
	for _, r := range p.Recovered {
		d.Line(doc.Plain, fmt.Sprintf("Recovered at %s, after %s: %s", p.clock(r.Since), doc.Counted(r.Count, "event"), inService(r.Service, r.Title)))
	}
	for _, sentence := range p.Summary.Examined.Missing {
		d.Line(doc.Faint, sentence)
	}
}

// pinSection shows what a person kept for the handover.
func (p *Package) pinSection(d *doc.Doc) {
	if len(p.Pins) > 0 {
		d.Heading("Pinned")
	}
	for _, pin := range p.Pins {
		var when string
		if !pin.Time.IsZero() {
			when = doc.Time(pin.Time)
		}
		d.Line(doc.Plain, cmp.Or(pin.Note, "A pinned "+pin.Kind))
		d.Facts([2]string{"Time", when}, [2]string{"Service", pin.Service}, [2]string{"Id", pin.ID})
		if pin.Event != nil {
			d.Code(pin.Event.Text())
			d.Line(doc.Faint, fieldsOf(pin.Event))
		} else if pin.Text != "" && pin.Text != pin.Note {
			d.Code(pin.Text)
		}
	}
	if len(p.Pins) > 0 {
		d.Heading("Overview")
	}
}

// fieldsOf writes an event's roles and fields as name=value.
func fieldsOf(event *logs.Event) string {
	values := map[string]string{string(logs.RoleInstance): event.Instance, string(logs.RoleTraceID): event.TraceID}
	if event.DurationMs != nil {
		values[string(logs.RoleDuration)] = doc.Number(*event.DurationMs)
	}
	for name, value := range event.Fields {
		values[name] = value.Text
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if values[name] != "" {
			pairs = append(pairs, name+"="+values[name])
		}
	}
	return strings.Join(pairs, " ")
}

func inService(service, title string) string {
	if service == "" {
		return title
	}
	return service + ": " + title
}

func (p *Package) factsOf(lead *Lead) [][2]string {
	when := "since " + p.clock(lead.Since)
	if lead.Until != nil {
		when = fmt.Sprintf("from %s to %s, and over", p.clock(lead.Since), p.clock(*lead.Until))
	}
	var shared []string
	for _, s := range lead.SharedFields {
		shared = append(shared, fmt.Sprintf("%s=%s (%s, elsewhere %s)", s.Field, s.Value, doc.Percent(s.Share), doc.Percent(s.BackgroundShare)))
	}
	facts := [][2]string{{"When", when}, {"Shared", strings.Join(shared, ", ")}}
	if lead.After != nil {
		facts = append(facts, [2]string{"After", lead.After.Words() + " at " + p.clock(lead.After.At)})
	}
	if impact := lead.Impact; impact != nil {
		words := fmt.Sprintf("%s (%s)", doc.Counted(impact.Requests, "request"), doc.Percent(impact.Share))
		if len(impact.Routes) > 0 {
			words += ": " + strings.Join(impact.Routes, ", ")
		}
		facts = append(facts, [2]string{"Hit", words})
	}
	facts = append(facts, [2]string{"Seen in", strings.Join(lead.SeenIn, ", ")})
	for _, r := range lead.Related {
		facts = append(facts, [2]string{"With", inService(r.Service, r.Title)})
	}
	if s := lead.Sample; s != nil {
		line, _, _ := strings.Cut(strings.Join(slices.DeleteFunc([]string{s.Message, s.Error}, func(text string) bool { return text == "" }), ": "), "\n")
		facts = append(facts, [2]string{"Example", shorten(line, maxLineChars)})
	}
	return facts
}

// Words says what happened at a mark.
func (m *Mark) Words() string {
	who := cmp.Or(m.Instance, m.Service, "the program")
	if m.Kind == MarkRelease {
		return fmt.Sprintf("%s went from %s to %s", who, m.From, m.To)
	}
	if m.To != "" {
		return who + " started on " + m.To
	}
	return who + " started"
}
