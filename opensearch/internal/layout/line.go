package layout

import (
	"cmp"
	"strings"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
)

// streamField marks a document that a container runtime wrote.
const streamField = "stream"

func (l *Layout) carries() bool { return parse.Carries(l.Roles[logs.RoleMessage].Name) }

// Wrapped matches the events whose message field may hold an application's whole
// line, be it JSON or text with a header. As in a file, those are the events of
// a shipper's carrier field, and those that state no level.
func (l *Layout) Wrapped() dsl.Object {
	switch {
	case l.carries():
		return dsl.Everything()
	case l.OmitsInfo():
		return dsl.Nothing()
	}
	return dsl.Not(l.Role(logs.RoleLevel).Exists())
}

// markCarried marks the unmapped fields that every event may have inside its line.
// The time, the service and the level are left out: the server groups by those.
func (l *Layout) markCarried(named []string) {
	if !dsl.IsEverything(l.Wrapped()) || l.Role(logs.RoleMessage).Kind == Absent {
		return
	}
	for _, path := range append([]string{l.Roles[logs.RoleTraceID].Name}, named...) {
		if field := l.fields[path]; field.Kind == Absent {
			field.Carried = true
			l.fields[path] = field
		}
	}
}

// unwrap reads the application's line out of the message. It gives the level
// that the line shows.
func (d *decoder) unwrap(doc *Doc) (level logs.Level) {
	if d.parser == nil {
		d.parser = parse.NewParser(nil)
	}
	d.parser.Inside(d.layout.Roles[logs.RoleMessage].Name, doc.Message, d.spares[streamField], func(r *parse.Record) {
		level = parse.Level(r.Level)
		if strings.TrimSpace(doc.Message) != string(r.Message) {
			doc.Stored = &logs.Event{Message: doc.Message, Stack: doc.Stack}
		}
		doc.Message, doc.Stack = string(r.Message), cmp.Or(string(r.Stack), doc.Stack)
		if trace := d.layout.Role(logs.RoleTraceID); trace.Carried && len(r.Trace) > 0 {
			if doc.TraceID = string(r.Trace); d.read.Extra == trace {
				doc.Values = []string{doc.TraceID}
			}
		}
		if d.read.Detail == Everything || d.read.Extra.Carried {
			d.innerFields(r, doc)
		}
	})
	return level
}

func (d *decoder) innerFields(r *parse.Record, doc *Doc) {
	for field := range r.Fields() {
		if d.read.Extra.Carried && field.Path == d.read.Extra.Path {
			doc.Values = append(doc.Values, string(field.Value))
		}
		// The service inside is not the one that the event is counted under.
		plays := field.Plays && string(field.Value) != string(r.Service)
		if d.read.Detail == Everything && !plays && field.Path != streamField {
			doc.addField(field.Path, string(field.Value))
		}
	}
}

// AsStored gives the message and the stack as the server has them.
func (d *Doc) AsStored() *logs.Event { return cmp.Or(d.Stored, &d.Event) }
