package layout

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/buger/jsonparser"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Doc is a document that was read.
type Doc struct {
	logs.Event
	// At is the time in Unix nanoseconds, or logs.NoTime.
	At int64
	// Seq is set by Page.
	Seq int64
	// Values holds the values of the Read's Extra field.
	Values []string
	// Stored is set when the message was read out of a longer line, which it holds.
	Stored *logs.Event
}

// Ref names the document.
func (d *Doc) Ref() dsl.Ref { return dsl.Ref{Index: d.Index, ID: d.ID} }

// The values that a decoder gathers. Stack fields follow them.
const (
	slotTime = iota
	slotService
	slotLevel
	slotTrace
	slotExtra
	slotMessage
)

type decoder struct {
	layout *Layout
	read   Read
	// inSource and inFields give the slots that a path fills.
	inSource, inFields map[string][]int
	values             [][]string
	// spares holds the values of the layout's spare fields.
	spares        map[string]string
	path          []byte
	lackedMessage bool
	parser        *parse.Parser
}

func newDecoder(l *Layout, read Read) *decoder {
	d := &decoder{layout: l, read: read, inSource: map[string][]int{}, inFields: map[string][]int{}}
	fields := append([]Field{l.Clock.field, l.Role(logs.RoleService), l.Role(logs.RoleLevel), l.Role(logs.RoleTraceID), read.Extra}, l.Texts()...)
	for slot, field := range fields {
		d.inSource[field.Path] = append(d.inSource[field.Path], slot)
		d.inFields[field.Path] = append(d.inFields[field.Path], slot)
		if field.Group != "" && field.Group != field.Path {
			d.inFields[field.Group] = append(d.inFields[field.Group], slot)
		}
	}
	d.spares = map[string]string{}
	for _, path := range l.spares() {
		d.spares[path] = ""
	}
	d.values = make([][]string, len(fields))
	return d
}

// byServer reports the slots that are taken from doc values alone.
func (d *decoder) byServer(slot int) bool {
	byServer := func(role logs.Role) bool {
		return d.layout.Role(role).Group != "" || d.layout.Role(role).Kind == Absent
	}
	return slot == slotTime || slot == slotService && byServer(logs.RoleService) || slot == slotLevel && byServer(logs.RoleLevel)
}

func (d *decoder) decode(hit *rest.Hit, doc *Doc) {
	for slot := range d.values {
		d.values[slot] = d.values[slot][:0]
	}
	for path := range d.spares {
		d.spares[path] = ""
	}
	doc.ID, doc.Index = hit.ID, hit.Index
	d.path = d.path[:0]
	d.walk(hit.Source, jsonparser.Object, 0, doc)
	_ = jsonparser.ObjectEach(hit.Fields, func(key, list []byte, _ jsonparser.ValueType, _ int) error {
		for _, slot := range d.inFields[string(key)] {
			if len(d.values[slot]) == 0 {
				_, _ = jsonparser.ArrayEach(list, func(raw []byte, kind jsonparser.ValueType, _ int, _ error) {
					d.values[slot] = append(d.values[slot], text(raw, kind))
				})
			}
		}
		return nil
	})
	d.fill(doc)
	if len(hit.Sort) == 2 {
		doc.At = d.layout.Clock.Sorted(string(hit.Sort[0]))
		doc.Seq, _ = strconv.ParseInt(string(hit.Sort[1]), 10, 64)
	}
}

func (d *decoder) fill(doc *Doc) {
	first := func(slot int) string {
		if len(d.values[slot]) == 0 {
			return ""
		}
		return d.values[slot][0]
	}
	for _, path := range d.layout.spareMessages {
		if len(d.values[slotMessage]) == 0 && d.spares[path] != "" {
			d.values[slotMessage] = append(d.values[slotMessage], d.spares[path])
			delete(doc.Fields, path)
		}
	}
	d.lackedMessage = d.lackedMessage || len(d.values[slotMessage]) == 0
	doc.Message, doc.Service, doc.TraceID = strings.Join(d.values[slotMessage], "\n"), first(slotService), first(slotTrace)
	for _, lines := range d.values[slotMessage+1:] {
		if doc.Stack == "" {
			doc.Stack = strings.Join(lines, "\n")
		}
	}
	doc.Values = slices.Clone(d.values[slotExtra])
	for _, value := range d.values[slotLevel] {
		if level := d.layout.Level(value); level.Rank() > doc.Level.Rank() {
			doc.Level = level
		}
	}
	if doc.Level == "" && d.read.Detail != Placing {
		doc.Level = d.spareLevel()
	}
	if doc.Level == "" || d.layout.carries() {
		doc.Level = cmp.Or(doc.Level, d.unwrap(doc))
	}
	if doc.Level == "" && doc.Stack != "" {
		doc.Level = logs.Error
	}
	doc.At = logs.NoTime
	for _, value := range d.values[slotTime] {
		if at := d.layout.Clock.stored(value); at != logs.NoTime && (doc.At == logs.NoTime || !d.within(doc.Time)) {
			doc.At, doc.Time = at, time.Unix(0, at).UTC()
		}
	}
}

func (d *decoder) within(t time.Time) bool {
	return slices.ContainsFunc(d.read.Within, func(r logs.Range) bool { return r.Contains(t) })
}

// walk visits the leaves of _source, where "a.b" may be one key or two. The
// reply was valid JSON as a whole, so its parts cannot be malformed.
func (d *decoder) walk(raw []byte, kind jsonparser.ValueType, depth int, doc *Doc) {
	slots := d.inSource[string(d.path)]
	switch {
	case kind == jsonparser.Null:
	case kind == jsonparser.Array && depth < maxDepth:
		_, _ = jsonparser.ArrayEach(raw, func(item []byte, kind jsonparser.ValueType, _ int, _ error) { d.walk(item, kind, depth+1, doc) })
	case kind == jsonparser.Object && depth < maxDepth && (depth == 0 || !slices.Contains(slots, slotMessage)):
		parent := len(d.path)
		_ = jsonparser.ObjectEach(raw, func(key, value []byte, kind jsonparser.ValueType, _ int) error {
			if d.path = d.path[:parent]; depth > 0 {
				d.path = append(d.path, '.')
			}
			d.path = append(d.path, key...)
			d.walk(value, kind, depth+1, doc)
			return nil
		})
		d.path = d.path[:parent]
	default:
		d.leaf(slots, text(raw, kind), doc)
	}
}

func (d *decoder) leaf(slots []int, value string, doc *Doc) {
	for _, slot := range slots {
		if !d.byServer(slot) {
			d.values[slot] = append(d.values[slot], value)
		}
	}
	if _, spare := d.spares[string(d.path)]; spare {
		d.spares[string(d.path)] = value
	}
	if len(slots) == 0 && d.read.Detail == Everything {
		doc.addField(string(d.path), value)
	}
}

func (d *Doc) addField(path, value string) {
	if d.Fields == nil {
		d.Fields = map[string]logs.Value{}
	}
	if earlier, repeated := d.Fields[path]; repeated {
		value = earlier.Text + ", " + value
	}
	d.Fields[path] = logs.Value{Text: value}
}

func text(raw []byte, kind jsonparser.ValueType) string {
	if kind == jsonparser.String {
		if unescaped, err := jsonparser.ParseString(raw); err == nil {
			return unescaped
		}
	}
	return string(raw)
}

// spareLevel gives the level of an event whose level field shows none, from another field.
func (d *decoder) spareLevel() logs.Level {
	if d.layout.OmitsInfo() {
		return logs.Info
	}
	for _, path := range d.layout.spareLevels {
		if level := levelIn(path, d.spares[path]); level != "" {
			return level
		}
	}
	return ""
}
