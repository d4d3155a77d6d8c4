package core

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/redact"
)

// Detail says how much of each event a list shows.
type Detail struct {
	Fields   []string `json:"fields,omitempty" max:"20" help:"More fields to show; * for all"`
	MaxChars int      `json:"maxChars,omitempty" default:"2000" min:"1" max:"1000000" shrink:"true" help:"Characters kept of each text"`
}

// AllFields asks for every field of each event.
const AllFields = "*"

// trim leaves the wanted fields and cuts long texts. It gives a warning if it cut any.
func (d Detail) trim(events []logs.Event) []fault.Warning {
	var c clipper
	wanted := commaSeparated(d.Fields)
	for i := range events {
		event := &events[i]
		redact.Value(event) // while the message is whole, and the value of a pair has its name beside it
		for _, text := range []*string{&event.Message, &event.Error, &event.Stack} {
			c.clip(text, d.MaxChars)
		}
		for _, name := range []*string{&event.Service, &event.Instance, &event.Version, &event.TraceID, &event.SpanID, &event.Route} {
			c.clip(name, maxValueChars)
		}
		for path, value := range event.Fields {
			if !slices.ContainsFunc(wanted, func(name string) bool { return covers(name, path) }) {
				delete(event.Fields, path)
				continue
			}
			c.clip(&value.Text, max(maxValueChars, d.MaxChars/4))
			event.Fields[path] = value
		}
	}
	if c.cut == 0 {
		return nil
	}
	return []fault.Warning{fault.Warn("text_cut", "%s cut short and marked with …; raise maxChars (--max-chars) to see more.", doc.Counted(int64(c.cut), "long text"))}
}

// covers reports whether a name picks a field: itself, an object that holds it, or a prefix with *.
func covers(name, path string) bool {
	if prefix, wild := strings.CutSuffix(name, AllFields); wild {
		return strings.HasPrefix(path, prefix)
	}
	return path == name || strings.HasPrefix(path, name+".")
}

// commaSeparated lets one use of a list's flag name several fields.
func commaSeparated(lists []string) []string {
	var names []string
	for _, list := range lists {
		for name := range strings.SplitSeq(list, ",") {
			if name = strings.TrimSpace(name); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

var levelTones = map[string]doc.Tone{
	string(logs.Trace): doc.Faint, string(logs.Debug): doc.Faint,
	string(logs.Warn): doc.Alert, string(logs.Error): doc.Bad, string(logs.Fatal): doc.Bad,
}

// eventTable lists events, and points at the one whose id is marked.
func eventTable(d *doc.Doc, events []logs.Event, marked string) {
	rows, day := make([][]string, len(events)), sharedDay(events)
	for i, event := range events {
		mark := ""
		if marked != "" && event.ID == marked {
			mark = ">"
		}
		rows[i] = []string{mark, strings.TrimPrefix(doc.Time(event.Time), day+"T"), string(event.Level), event.Source, loggedBy(event), took(event), eventText(event)}
	}
	d.Table([]doc.Column{
		{}, {Name: cmp.Or(day, "Time")}, {Name: "Level", Tones: levelTones}, {Name: "Source"}, {Name: "Service"}, {Name: "Took", Right: true}, {Name: "Message"},
	}, rows)
}

// sharedDay is the date of all the events that have a time, if they have the same.
// It then heads the column, which leaves more of a narrow terminal to the message.
func sharedDay(events []logs.Event) (day string) {
	for _, event := range events {
		own, _, _ := strings.Cut(doc.Time(event.Time), "T")
		if day = cmp.Or(day, own); own != "" && own != day {
			return ""
		}
	}
	return day
}

// loggedBy names the service, and its instance without saying the service twice.
func loggedBy(event logs.Event) string {
	switch {
	case event.Instance == "":
		return event.Service
	case strings.HasPrefix(event.Instance, event.Service):
		return event.Instance
	}
	return event.Service + "@" + event.Instance
}

func took(event logs.Event) string {
	if event.DurationMs == nil {
		return ""
	}
	return doc.Millis(*event.DurationMs)
}

// headline is an event's message with its cause.
func headline(event logs.Event) string {
	event.Stack = ""
	return event.Text()
}

func eventText(event logs.Event) string {
	parts := []string{headline(event)}
	// A line such as "request completed" keeps its request in fields.
	if status := strconv.Itoa(event.Status); event.Status != 0 && !strings.Contains(event.Message, status) {
		parts = append(parts, "status="+status)
	}
	if event.Route != "" && !strings.Contains(event.Message, "/") {
		parts = append(parts, event.Route)
	}
	if event.TraceID != "" {
		parts = append(parts, "trace="+event.TraceID)
	}
	for _, path := range slices.Sorted(maps.Keys(event.Fields)) {
		parts = append(parts, query.Condition{Field: path, Op: "=", Value: event.Fields[path].Text}.String())
	}
	if event.Stack != "" {
		parts = append(parts, "↵ "+event.Stack)
	}
	return strings.Join(parts, "  ")
}

// EventLine writes an event as one harmless line, for a stream that has no table around it.
func EventLine(term doc.Terminal, event logs.Event) string {
	level := string(event.Level)
	parts := []string{term.Paint(doc.Faint, doc.Time(event.Time)), term.Paint(levelTones[level], level), doc.OneLine(event.Source), doc.OneLine(loggedBy(event)), took(event), doc.OneLine(eventText(event))}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "  ")
}
