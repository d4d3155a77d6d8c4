package compile

import (
	"cmp"
	"context"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
	"github.com/searchops-dev/searchops/opensearch/internal/peel"
)

// Candidates matches the events that may have this value in a role, and maybe others.
func (s *Scope) Candidates(role logs.Role, value string) dsl.Object {
	field := s.Layout.Role(role)
	if value == "" {
		return dsl.Not(field.Exists())
	}
	t := s.equals(field, []string{value})
	return dsl.Any(t.sure, t.maybe)
}

// byValue decides events by the values that they hold in a field.
func byValue(field layout.Field, sure, maybe dsl.Object, holds func(value string) bool) test {
	return test{sure: sure, maybe: maybe, field: field, holds: func(doc *layout.Doc) bool { return slices.ContainsFunc(doc.Values, holds) }}
}

// equals matches whole values, which an analysed field alone cannot: there
// payment-api is also found in payment-api-v2.
func (s *Scope) equals(field layout.Field, values []string) test {
	isWanted := func(value string) bool { return slices.Contains(values, value) }
	switch {
	case field.Carried:
		var lines []dsl.Object
		for _, value := range values {
			lines = append(lines, s.inLine(strings.Fields(value)))
		}
		return byValue(field, dsl.Nothing(), dsl.Any(lines...), isWanted)
	case field.Kind == layout.Absent:
		return decided(dsl.Nothing())
	case field.Kind == layout.Date:
		return decided(field.Within(s.instants(field, values)))
	}
	sure := dsl.Nothing()
	if field.Whole != "" {
		sure = dsl.Terms(field.Whole, slices.DeleteFunc(slices.Clone(values), func(value string) bool { return !parses(field, value) })...)
	}
	var doubts []dsl.Object
	for _, value := range values {
		doubt := dsl.Everything()
		if field.Words != "" {
			doubt = field.Within(dsl.AllWords(field.Words, leading(strings.Fields(value))))
		}
		switch {
		case field.Whole == "":
			doubts = append(doubts, doubt)
		case len(value) > peel.UsualIgnoreAbove:
			doubts = append(doubts, dsl.Without(doubt, field.Within(dsl.Exists(field.Whole))))
		}
	}
	return byValue(field, field.Within(sure), dsl.Any(doubts...), isWanted)
}

func leading(words []string) string { return strings.Join(words[:min(len(words), maxWholeWords)], " ") }

// parses reports whether the server can read a value as the field's type. It would refuse any other.
func parses(field layout.Field, value string) bool {
	switch field.Kind {
	case layout.Integer, layout.Float:
		n, ok := number(value)
		limit := map[string]float64{
			"byte": math.MaxInt8, "short": math.MaxInt16, "integer": math.MaxInt32, "half_float": 65504, "float": math.MaxFloat32, "double": math.MaxFloat64,
		}[field.Type]
		return ok && math.Abs(n) <= cmp.Or(limit, math.MaxInt64-1024) && (n >= 0 || field.Type != "unsigned_long")
	case layout.Boolean:
		return value == "true" || value == "false"
	case layout.IP:
		_, err := netip.ParseAddr(value)
		return err == nil
	}
	return true
}

func number(text string) (float64, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && strings.Trim(text, "0123456789+-.eE") == ""
}

func (s *Scope) instants(field layout.Field, values []string) dsl.Object {
	var clauses []dsl.Object
	for _, value := range values {
		if at, ok := parse.ParseTime(value, s.Layout.Zone); ok {
			clauses = append(clauses, dateRange(field, at, "gte", "lte"))
		}
	}
	return dsl.Any(clauses...)
}

func dateRange(field layout.Field, at time.Time, operators ...string) dsl.Object {
	bounds := dsl.Object{"format": "strict_date_optional_time_nanos"}
	for _, operator := range operators {
		bounds[operator] = at.UTC().Format("2006-01-02T15:04:05.000000000Z")
	}
	return dsl.Range(field.Path, bounds)
}

func (s *Scope) compare(ctx context.Context, f logs.Compare) (dsl.Object, error) {
	field, operator, sign := s.Layout.Field(f.Field), "gte", 1
	if f.Op == logs.AtMost {
		operator, sign = "lte", -1
	}
	if level := logs.ParseLevel(f.Value); f.Field == string(logs.RoleLevel) && level != "" {
		return s.level(ctx, slices.DeleteFunc(slices.Clone(logs.Levels), func(l logs.Level) bool { return sign*(l.Rank()-level.Rank()) < 0 }))
	}
	bound, numeric := number(f.Value)
	holds := func(value string) bool {
		if n, ok := number(value); ok && numeric {
			return sign*cmp.Compare(n, bound) >= 0
		}
		return sign*strings.Compare(value, f.Value) >= 0
	}
	switch {
	case field.Kind == layout.Absent && !field.Carried:
		return dsl.Nothing(), nil
	case field.Kind == layout.Date:
		at, ok := parse.ParseTime(f.Value, s.Layout.Zone)
		if !ok {
			return nil, fault.New(fault.InvalidParameter, "%s is a date, and %.40q is not", field.Path, f.Value).WithHint("Write it as 2026-03-10T10:15:00Z.")
		}
		return field.Within(dateRange(field, at, operator)), nil
	case field.Whole != "" && (field.Kind.Numeric() || field.Kind == layout.IP) && parses(field, f.Value):
		return field.Within(dsl.Range(field.Whole, dsl.Object{operator: f.Value})), nil
	case field.Group != "" && field.Kind != layout.Boolean:
		// The server would put "99" above "500", so the values are judged here.
		var reply struct {
			Values layout.Terms `json:"values"`
		}
		aggs := dsl.Object{"values": dsl.Object{"terms": dsl.Object{"field": field.Group, "size": maxCompared, "shard_size": maxCompared}}}
		if _, err := s.Layout.Aggregate(ctx, s.call, s.Query(), aggs, &reply); err != nil || reply.Values.Other == 0 {
			return dsl.Terms(field.Group, slices.DeleteFunc(reply.Values.Keys(), func(value string) bool { return !holds(value) })...), err
		}
		if !numeric && !field.Kind.Numeric() {
			return dsl.Range(field.Group, dsl.Object{operator: f.Value}), nil
		}
	}
	maybe := dsl.Everything()
	if field.Searchable() {
		maybe = field.Exists()
	}
	return s.settle(ctx, byValue(field, dsl.Nothing(), maybe, holds))
}
