package filter

import (
	"cmp"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
)

// orElsewhere widens the bounds of a condition on a field by the events that may
// have the value in another place, and that the narrowing clause matches.
func (c *Compiler) orElsewhere(field mapping.Field, b Bounds, narrowing dsl.Object) Bounds {
	elsewhere := c.Layout.Elsewhere(field)
	if field == c.Layout.Message() { // the message is a part of a wrapped line
		elsewhere = dsl.Any(elsewhere, dsl.All(c.Layout.Wrapped(), narrowing))
		return Bounds{dsl.Without(b.Sure, c.Layout.Wrapped()), dsl.Any(b.Possible, elsewhere)}
	}
	return Bounds{b.Sure, dsl.Any(b.Possible, dsl.All(elsewhere, narrowing))}
}

// equals matches whole values, which an analysed field alone cannot: there
// payment-api is also found in payment-api-v2.
func (c *Compiler) equals(field mapping.Field, values []string) Bounds {
	switch field.Role {
	case logs.RoleDuration:
		var each []Bounds
		for _, value := range values {
			each = append(each, combine(dsl.All, []Bounds{c.duration(field, logs.AtLeast, value), c.duration(field, logs.AtMost, value)}))
		}
		return c.orElsewhere(field, combine(dsl.Any, each), dsl.Everything())
	case logs.RoleRoute: // its slots stand in no line
		return c.orElsewhere(field, c.holdsValue(field, values), dsl.Everything())
	}
	held := c.holdsValue(field, values)
	if len(c.Layout.PairNames(field.Path)) > 0 {
		if slices.Contains(values, redact.Mask) { // the key of the group of its secrets
			return Bounds{dsl.Nothing(), c.exists(field).Possible}
		}
		held = c.unlessSecret(field, held)
	}
	narrowing := []dsl.Object{c.anyInLine(values)}
	for _, other := range c.Layout.Searchable() {
		if field.Role != "" && other.Path != field.Path && len(parse.FieldsFor(field.Role, []string{other.Path})) > 0 {
			narrowing = append(narrowing, c.mayHoldValue(other, values))
		}
	}
	return c.orElsewhere(field, held, dsl.Any(narrowing...))
}

// mayHoldValue is for a field whose type may differ by index.
func (c *Compiler) mayHoldValue(field mapping.Field, values []string) dsl.Object {
	if !field.Kind.Textual() {
		return field.Exists()
	}
	return c.holdsValue(field, values).Possible
}

func (c *Compiler) holdsValue(field mapping.Field, values []string) Bounds {
	switch field.Kind {
	case mapping.Absent:
		return exactly(dsl.Nothing())
	case mapping.Date:
		return exactly(field.Within(c.instants(field, values)))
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
		case len(value) > dsl.UsualIgnoreAbove:
			doubts = append(doubts, dsl.Without(doubt, field.Within(dsl.Exists(field.Whole))))
		}
	}
	return within(field.Within(sure), dsl.Any(doubts...))
}

func (c *Compiler) exists(field mapping.Field) Bounds {
	b := exactly(field.Exists())
	if field.Kind != mapping.Absent && !field.Searchable() {
		b.Possible = dsl.Everything()
	}
	return c.orElsewhere(field, b, dsl.Everything())
}

func leading(words []string) string { return strings.Join(words[:min(len(words), maxWholeWords)], " ") }

// parses reports whether the server can read a value as the field's type. It would refuse any other.
func parses(field mapping.Field, value string) bool {
	switch field.Kind {
	case mapping.Integer, mapping.Float:
		n, ok := count.Number([]byte(value))
		limit := map[string]float64{
			"byte": math.MaxInt8, "short": math.MaxInt16, "integer": math.MaxInt32, "half_float": 65504, "float": math.MaxFloat32, "double": math.MaxFloat64,
		}[field.Type]
		return ok && math.Abs(n) <= cmp.Or(limit, math.MaxInt64-1024) && (n >= 0 || field.Type != "unsigned_long")
	case mapping.Boolean:
		return value == "true" || value == "false"
	case mapping.IP:
		_, err := netip.ParseAddr(value)
		return err == nil
	}
	return true
}

func (c *Compiler) instants(field mapping.Field, values []string) dsl.Object {
	var clauses []dsl.Object
	for _, value := range values {
		if at, ok := parse.Time(value, c.Layout.Zone); ok {
			clauses = append(clauses, dateRange(field, at, "gte", "lte"))
		}
	}
	return dsl.Any(clauses...)
}

func dateRange(field mapping.Field, at time.Time, operators ...string) dsl.Object {
	bounds := dsl.Object{"format": "strict_date_optional_time_nanos"}
	for _, operator := range operators {
		bounds[operator] = at.UTC().Format("2006-01-02T15:04:05.000000000Z")
	}
	return dsl.Range(field.Path, bounds)
}

var operators = map[logs.Op]string{logs.AtLeast: "gte", logs.AtMost: "lte"}

// Listed names the fields that a filter compares and that the server keeps as
// text. It would put "99" above "500", so their values are judged here.
func Listed(l *mapping.Layout, filter logs.Filter) (fields []mapping.Field) {
	for _, leaf := range logs.Leaves(filter) {
		if f, ok := leaf.(logs.Compare); ok && f.Field != string(logs.RoleLevel) {
			if field := l.Field(f.Field); field.Group != "" && field.Kind.Textual() {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

func (c *Compiler) compare(f logs.Compare) Bounds {
	field, operator := c.Layout.Field(f.Field), operators[f.Op]
	_, numeric := count.Number([]byte(f.Value))
	values, listed := c.Values[field.Path]
	b := Bounds{dsl.Nothing(), c.exists(field).Possible}
	switch {
	case field.Role == logs.RoleDuration:
		b = c.duration(field, f.Op, f.Value)
	case field.Kind == mapping.Date:
		at, ok := parse.Time(f.Value, c.Layout.Zone)
		if !ok {
			c.err = fault.New(fault.InvalidParameter, "%s is a date, and %.40q is not", field.Path, f.Value).WithHint("Write it as 2026-03-10T10:15:00Z.")
		}
		b = exactly(field.Within(dateRange(field, at, operator)))
	case field.Whole != "" && (field.Kind.Numeric() || field.Kind == mapping.IP) && parses(field, f.Value):
		b = exactly(field.Within(dsl.Range(field.Whole, dsl.Object{operator: f.Value})))
	case listed:
		holds := count.Compile(logs.Compare{Field: string(logs.RoleService), Op: f.Op, Value: f.Value}, c.Layout.Zone)
		b = exactly(dsl.Terms(field.Group, slices.DeleteFunc(slices.Clone(values), func(value string) bool { return !holds(&parse.Record{Service: []byte(value)}) })...))
	case field.Group != "" && field.Kind.Textual() && !numeric && !c.Refusals.Expensive:
		b = exactly(dsl.Range(field.Group, dsl.Object{operator: f.Value}))
	default:
		return b
	}
	return c.orElsewhere(field, b, dsl.Everything())
}

// duration compares milliseconds with a field in its own unit.
func (c *Compiler) duration(field mapping.Field, op logs.Op, value string) Bounds {
	ms, ok := count.Number([]byte(value))
	bound := ms * float64(time.Millisecond) / float64(cmp.Or(field.Unit, time.Millisecond))
	compared := func(bound float64) dsl.Object {
		return field.Within(dsl.Range(field.Whole, dsl.Object{operators[op]: bound}))
	}
	switch {
	case !ok || field.Whole == "" || !field.Kind.Numeric() || !parses(field, strconv.FormatFloat(math.Abs(bound)+1, 'f', -1, 64)):
		return Bounds{dsl.Nothing(), field.Exists()}
	case field.Kind == mapping.Float:
		return exactly(compared(bound))
	case op == logs.AtLeast: // a field that a first whole number got mapped as an integer drops the fractions
		return Bounds{compared(math.Ceil(bound)), compared(math.Floor(bound))}
	}
	return Bounds{compared(math.Floor(bound) - 1), compared(math.Floor(bound))}
}
