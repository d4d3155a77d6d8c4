package layout

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// bind gives the roles their fields under one mapping.
func bind(index string, m mapping, profile logs.Profile, named []string) *Layout {
	paths := slices.Sorted(maps.Keys(m))
	fits := func(role logs.Role, path string) bool {
		kind := m.field(path).Kind
		if role == logs.RoleMessage || role == logs.RoleStack {
			return kind == Text || kind == Keyword
		}
		return kind != Absent && kind != Other
	}
	playing := func(role logs.Role) []string {
		return slices.DeleteFunc(parse.Players(role, paths), func(path string) bool { return !fits(role, path) })
	}
	inUse := func(path string) bool { return !m[path].Unused || !m.field(path).Searchable() }
	l := &Layout{Index: index, fields: map[string]Field{}}
	l.Roles = parse.Bind(profile, paths, func(role logs.Role, path string) bool {
		return fits(role, path) && (inUse(path) || !slices.ContainsFunc(playing(role), inUse))
	})
	spares := func(role logs.Role) []string {
		return slices.DeleteFunc(playing(role), func(path string) bool { return profile[role] != "" || path == l.Roles[role].Name })
	}
	l.spareMessages, l.spareLevels = spares(logs.RoleMessage), spares(logs.RoleLevel)
	if profile[logs.RoleTimestamp] == "" {
		if path, ok := m.bestClock(paths); ok {
			l.Roles[logs.RoleTimestamp] = logs.Binding{Name: path, Origin: logs.Detected}
		}
	}
	for _, binding := range l.Roles {
		l.fields[binding.Name] = m.field(binding.Name)
	}
	for _, path := range named {
		l.fields[path] = m.field(path)
	}
	for _, path := range playing(logs.RoleStack) {
		if path != l.Roles[logs.RoleMessage].Name {
			l.Stacks = append(l.Stacks, m.field(path))
		}
	}
	l.markCarried(named)
	return l
}

// bestClock prefers a date with a known name, then a number with one, then any date.
func (m mapping) bestClock(paths []string) (string, bool) {
	players := parse.Players(logs.RoleTimestamp, paths)
	date := func(path string) bool { return isDate(m[path].Type) }
	number := func(path string) bool { return KindOf(m[path].Type).Numeric() }
	used := func(path string) bool { return date(path) && !m[path].Unused }
	for _, choice := range []struct {
		among []string
		fits  func(string) bool
	}{{players, used}, {players, date}, {players, number}, {paths, date}} {
		if at := slices.IndexFunc(choice.among, choice.fits); at >= 0 {
			return choice.among[at], true
		}
	}
	return "", false
}

// calibrate learns what a mapping does not tell: the unit of a numeric time and
// the scale of a numeric level. A layout without a usable time is a fault,
// unless it has no documents.
func (l *Layout) calibrate(ctx context.Context, call *rest.Call) (usable bool, err error) {
	stamp, level := l.Role(logs.RoleTimestamp), l.Role(logs.RoleLevel)
	timed := stamp.Group != "" && (stamp.Kind == Date || stamp.Kind.Numeric())
	aggs := dsl.Object{}
	if timed && stamp.Kind != Date {
		aggs["latest"] = dsl.Object{"max": dsl.Object{"field": stamp.Path}}
	}
	if level.Kind.Numeric() && level.Group != "" {
		aggs["levels"] = dsl.Object{"terms": dsl.Object{"field": level.Group, "size": maxLevelNumbers}}
	}
	var reply struct {
		Latest struct{ Value float64 } `json:"latest"`
		Levels Terms                   `json:"levels"`
	}
	var documents int64
	if !timed || len(aggs) > 0 {
		if documents, err = l.Aggregate(ctx, call, dsl.Everything(), aggs, &reply); err != nil {
			return false, err
		}
	}
	if level.Kind.Numeric() {
		l.Scale = parse.ScaleFor(level.Path, numbers(reply.Levels.Keys()))
	}
	switch {
	case timed && stamp.Kind == Date:
		l.Clock = dateClock(stamp)
	case timed:
		l.Clock = epochClock(stamp, reply.Latest.Value)
	case documents > 0:
		return false, l.Timeless()
	}
	return timed, nil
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
