package mapping

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/parse/spans"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

func (m fieldTypes) paths() []string { return slices.Sorted(maps.Keys(m)) }

func (m fieldTypes) spans() *spans.Layout {
	return spans.ForFields(func(path string) bool { return KindOf(m[path].Type) != Absent })
}

// playing lists the fields that are known for a role and have a fitting type, best first.
func (m fieldTypes) playing(role logs.Role) []string {
	return slices.DeleteFunc(parse.FieldsFor(role, m.paths()), func(path string) bool {
		kind := m.field(path).Kind
		if role == logs.RoleMessage || role == logs.RoleError || role == logs.RoleStack {
			return kind != Text && kind != Keyword
		}
		return kind == Absent || kind == Other
	})
}

func (m fieldTypes) fields(paths []string) []Field {
	fields := make([]Field, len(paths))
	for i, path := range paths {
		fields[i] = m.field(path)
	}
	return fields
}

// bind gives the roles their fields under one mapping.
func bind(m fieldTypes, profile logs.Profile, named []string) *Layout {
	if layout := m.spans(); layout != nil {
		l := &Layout{Spans: layout, fields: map[string]Field{}}
		l.Roles = logs.Bindings{logs.RoleTimestamp: {Name: layout.StartField}, logs.RoleTraceID: {Name: layout.TraceField}}
		for _, path := range append([]string{layout.StartField, layout.TraceField}, named...) {
			l.fields[path] = m.field(path)
		}
		return l
	}
	inUse := func(path string) bool { return !m[path].Unused || !m.field(path).Searchable() }
	l := &Layout{fields: map[string]Field{}}
	l.Roles = parse.Bind(profile, m.paths(), func(role logs.Role, path string) bool {
		playing := m.playing(role)
		return slices.Contains(playing, path) && (inUse(path) || !slices.ContainsFunc(playing, inUse))
	})
	if clocks := m.clocks(profile); len(clocks) > 0 && profile[logs.RoleTimestamp] == "" {
		l.Roles[logs.RoleTimestamp] = logs.Binding{Name: clocks[0].Path, Origin: logs.Detected}
	}
	for role, name := range profile {
		l.Roles[role] = logs.Binding{Name: name, Origin: logs.FromProfile}
	}
	for _, binding := range l.Roles {
		l.fields[binding.Name] = m.field(binding.Name)
	}
	trace := l.Role(logs.RoleTraceID)
	trace.Role = logs.RoleTraceID
	l.fields[l.Roles[logs.RoleTraceID].Name] = trace
	for _, name := range append([]string{string(logs.RoleStatus)}, named...) {
		if _, bound := l.fields[name]; bound {
			continue
		}
		l.fields[name] = m.named(name, profile)
	}
	causes := slices.Concat(m.playing(logs.RoleError), m.playing(logs.RoleStack), []string{profile[logs.RoleError], profile[logs.RoleStack]})
	for _, field := range m.fields(causes) {
		if field.Kind != Absent && field != l.Message() && !slices.Contains(l.Causes, field) {
			l.Causes = append(l.Causes, field)
		}
	}
	spares := func(role logs.Role) []Field {
		return m.fields(slices.DeleteFunc(m.playing(role), func(path string) bool { return profile[role] != "" || path == l.Roles[role].Name }))
	}
	l.SpareMessages = spares(logs.RoleMessage)
	l.Levels = slices.DeleteFunc(append([]Field{l.Role(logs.RoleLevel)}, spares(logs.RoleLevel)...), func(f Field) bool { return !f.Searchable() })
	return l
}

// named gives the field of a name. For a role that is the best field which
// holds the role's value as it stands, or an absent one.
func (m fieldTypes) named(name string, profile logs.Profile) Field {
	role, isRole := logs.OptionalRole(name)
	if !isRole {
		return m.field(name)
	}
	field := m.field(name)
	if field.Kind != Absent && name == string(role) {
		field.Role = role
		return field
	}
	if paths := m.playing(role); profile[role] != "" {
		field = m.field(profile[role])
	} else if len(paths) > 0 {
		field = m.field(paths[0])
	}
	known := true
	if role == logs.RoleDuration {
		field.Unit, known = parse.DurationUnit(field.Path)
	}
	if !known || role == logs.RoleRoute || role == logs.RoleDuration && !field.Kind.Numeric() {
		field = Field{Path: name}
	}
	field.Role = role
	return field
}

// clocks lists the usable time fields: dates with a known name, those in use
// first, then numbers with one, and failing those any date.
func (m fieldTypes) clocks(profile logs.Profile) []Field {
	known := m.fields(parse.FieldsFor(logs.RoleTimestamp, m.paths()))
	if path := profile[logs.RoleTimestamp]; path != "" {
		known = []Field{m.field(path)}
	}
	known = slices.DeleteFunc(known, func(f Field) bool { return f.Kind != Date && !f.Kind.Numeric() })
	rank := func(f Field) int {
		switch {
		case f.Kind != Date:
			return 2
		case m[f.Path].Unused:
			return 1
		}
		return 0
	}
	if slices.SortStableFunc(known, func(a, b Field) int { return rank(a) - rank(b) }); len(known) > 0 {
		return known
	}
	return slices.DeleteFunc(m.fields(m.paths()), func(f Field) bool { return f.Kind != Date })
}

// calibrate learns from the events of the periods what a mapping does not tell: the
// unit of a numeric time and the scale of a numeric level. A layout without a
// usable time is a fault, unless it has no documents.
func (l *Layout) calibrate(ctx context.Context, call *rest.Call, periods []logs.Range) (usable bool, err error) {
	stamp := l.Role(logs.RoleTimestamp)
	if stamp.Group == "" || stamp.Kind != Date && !stamp.Kind.Numeric() {
		found, err := l.Search(ctx, call, dsl.Everything(), dsl.Object{"size": 0, "terminate_after": 1}, nil)
		if err == nil && found.Hits.Total.Value > 0 {
			err = l.Timeless()
		}
		return false, err
	}
	aggs := dsl.Object{}
	if stamp.Kind != Date {
		aggs["latest"] = dsl.Object{"max": dsl.Object{"field": stamp.Path}}
	}
	for i, level := range l.Levels {
		if level.Kind.Numeric() && level.Group != "" {
			aggs[strconv.Itoa(i)] = dsl.Values(level.Group, maxLevelNumbers)
		}
	}
	var reply map[string]struct {
		Terms
		Value float64 `json:"value"`
	}
	if len(aggs) > 0 {
		if _, err = l.Aggregate(ctx, call, anyUnit(stamp, periods), aggs, &reply); err != nil {
			return false, err
		}
	}
	for i, level := range l.Levels {
		if values := reply[strconv.Itoa(i)]; len(values.Buckets) > 0 {
			l.Levels[i].Scale = parse.ScaleFor(level.Path, numbers(values.Keys()))
		}
	}
	if l.Clock = dateClock(stamp); stamp.Kind != Date {
		l.Clock = epochClock(stamp, reply["latest"].Value)
	}
	return true, nil
}

// Timeless explains why a layout without a usable time cannot be searched.
func (l *Layout) Timeless() *fault.Error {
	stamp := l.Role(logs.RoleTimestamp)
	if stamp.Kind == Absent {
		return fault.New(fault.FieldNotFound, "%s has no timestamp field %q, so it cannot be searched by time", l.Name(), stamp.Path).
			WithHint("See its fields with `searchops mapping`, and name the right one as timestamp_field in a profile.")
	}
	return fault.New(fault.FieldNotFound, "in %s the timestamp field %q is mapped as %s, so it cannot be searched by time", l.Name(), stamp.Path, stamp.Type).
		WithHint("Map it as a date with doc values, or name another field as timestamp_field in a profile.")
}

// Coarse reports a time that a 32-bit float holds only to about two minutes.
func (l *Layout) Coarse() bool { return l.Clock.field.Type == "float" }

// numbers picks the whole numbers among values.
func numbers(values []string) []int64 {
	var whole []int64
	for _, value := range values {
		if number, err := strconv.ParseInt(strings.TrimSuffix(value, ".0"), 10, 64); err == nil {
			whole = append(whole, number)
		}
	}
	return whole
}

// Of gives the layout of one index with these types by path, all indexed and with
// doc values. It lets the packages that only build clauses be tested without a server.
func Of(types map[string]string, named ...string) *Layout {
	m, catalog := fieldTypes{}, &Catalog{Capabilities: &rest.Capabilities{Fields: map[string]map[string]rest.Capability{}}}
	for path, name := range types {
		m[path] = mapped{Type: name, Searchable: true, Aggregatable: KindOf(name) != Text}
		catalog.Fields[path] = map[string]rest.Capability{name: {Searchable: true}}
	}
	l := bind(m, nil, named)
	l.Clock, l.Searchable, l.Zone = dateClock(l.Role(logs.RoleTimestamp)), catalog.searchable, time.UTC
	return l
}
