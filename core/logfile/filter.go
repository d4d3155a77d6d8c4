package logfile

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// predicate is a compiled filter. It has scratch space, so each worker needs its own.
type predicate func(*parse.Record) bool

func (p *Provider) compile(filter logs.Filter) predicate {
	switch f := filter.(type) {
	case logs.All:
		return p.junction(f, false)
	case logs.Any:
		return p.junction(f, true)
	case logs.Not:
		holds := p.compile(f.Filter)
		return func(r *parse.Record) bool { return !holds(r) }
	case logs.MinLevel:
		rank := uint8(max(1, f.Level.Rank()))
		return func(r *parse.Record) bool { return r.Level >= rank }
	case logs.Equals:
		return p.comparison(f.Field, f.Value, "")
	case logs.Compare:
		return p.comparison(f.Field, f.Value, f.Op)
	case logs.Text:
		return containing(f.Phrase)
	case logs.Matches:
		return matching(f)
	default:
		return func(*parse.Record) bool { return true }
	}
}

// junction gives decisive as soon as one of the filters does.
func (p *Provider) junction(filters []logs.Filter, decisive bool) predicate {
	var cheap, costly []predicate
	for _, filter := range filters {
		switch filter.(type) {
		case logs.Text, logs.Matches:
			costly = append(costly, p.compile(filter))
		default:
			cheap = append(cheap, p.compile(filter))
		}
	}
	parts := slices.Concat(cheap, costly)
	return func(r *parse.Record) bool {
		for _, part := range parts {
			if part(r) == decisive {
				return decisive
			}
		}
		return !decisive
	}
}

// comparison tests for equality when op is empty.
func (p *Provider) comparison(field, operand string, op logs.Op) predicate {
	holds := func(order int) bool {
		return order == 0 || order > 0 && op == logs.AtLeast || order < 0 && op == logs.AtMost
	}
	switch logs.Role(field) {
	case logs.RoleLevel:
		number, _ := strconv.ParseInt(operand, 10, 64)
		rank := uint8(parse.ScaleFor(field, []int64{number}).Parse(operand).Rank())
		return func(r *parse.Record) bool { return rank > 0 && r.Level > 0 && holds(cmp.Compare(r.Level, rank)) }
	case logs.RoleTimestamp:
		if at, ok := parse.ParseTime(operand, p.options.Zone); ok {
			return func(r *parse.Record) bool { return r.Time != logs.NoTime && holds(cmp.Compare(r.Time, at.UnixNano())) }
		}
	}
	values := valuesOf(field)
	number, numeric := parseNumber([]byte(operand))
	return func(r *parse.Record) bool {
		for _, value := range values(r) {
			if string(value) == operand {
				return true
			} else if op == "" {
				continue
			}
			order := bytes.Compare(value, []byte(operand))
			if numeric {
				if n, ok := parseNumber(value); ok {
					order = cmp.Compare(n, number)
				}
			}
			if holds(order) {
				return true
			}
		}
		return false
	}
}

// parseNumber takes decimal numbers only: no "Inf", no "NaN".
func parseNumber(value []byte) (float64, bool) {
	if len(value) == 0 || value[len(value)-1]-'0' > 9 {
		return 0, false
	}
	number, err := strconv.ParseFloat(string(value), 64)
	return number, err == nil
}

// valuesOf reads a field or a role. The values are valid until the next call.
func valuesOf(field string) func(*parse.Record) [][]byte {
	var values [][]byte
	var buf []byte
	return func(r *parse.Record) [][]byte {
		var value []byte
		switch logs.Role(field) {
		case logs.RoleService:
			value = r.Service
		case logs.RoleTraceID:
			value = r.Trace
		case logs.RoleMessage:
			value = r.Message
		case logs.RoleLevel:
			buf = append(buf[:0], parse.Level(r.Level)...)
			value = buf
		case logs.RoleTimestamp:
			if r.Time != logs.NoTime {
				buf = time.Unix(0, r.Time).UTC().AppendFormat(buf[:0], time.RFC3339Nano)
				value = buf
			}
		default:
			values = r.AppendValues(values[:0], field)
			return values
		}
		if values = values[:0]; len(value) > 0 {
			values = append(values, value)
		}
		return values
	}
}

func containing(phrase string) predicate {
	wanted := []byte(strings.ToLower(phrase))
	if slices.ContainsFunc(wanted, func(c byte) bool { return c >= utf8.RuneSelf }) {
		return func(r *parse.Record) bool { return bytes.Contains(bytes.ToLower(r.Text()), wanted) }
	}
	var lower []byte
	return func(r *parse.Record) bool {
		lower = append(lower[:0], r.Text()...)
		for i, c := range lower {
			if c-'A' < 26 {
				c += 'a' - 'A'
			}
			lower[i] = c
		}
		return bytes.Contains(lower, wanted)
	}
}

// matching looks for the template's longest literal first, which turns most messages away cheaply.
func matching(f logs.Matches) predicate {
	longest := []byte(slices.MaxFunc(append(slices.Clone(f.Template.Literals()), ""), func(a, b string) int { return len(a) - len(b) }))
	return func(r *parse.Record) bool {
		text := r.Text()
		return bytes.Contains(text, longest) && f.Template.Match(text)
	}
}

// mayHold is false only for a chunk in which no event passes the filter.
func mayHold(filter logs.Filter, c *chunk) bool {
	switch f := filter.(type) {
	case logs.All:
		return !slices.ContainsFunc(f, func(part logs.Filter) bool { return !mayHold(part, c) })
	case logs.Any:
		return slices.ContainsFunc(f, func(part logs.Filter) bool { return mayHold(part, c) })
	case logs.MinLevel:
		return c.atLeast(f.Level) > 0
	case logs.Equals:
		return f.Field != string(logs.RoleTraceID) || c.traces.mayHold(count.TraceHash(f.Value))
	default:
		return true
	}
}

// fieldsOf lists the fields and roles that a filter reads.
func fieldsOf(filter logs.Filter) (fields []string) {
	var parts []logs.Filter
	switch f := filter.(type) {
	case logs.All:
		parts = f
	case logs.Any:
		parts = f
	case logs.Not:
		return fieldsOf(f.Filter)
	case logs.MinLevel:
		return []string{string(logs.RoleLevel)}
	case logs.Equals:
		return []string{f.Field}
	case logs.Compare:
		return []string{f.Field}
	}
	for _, part := range parts {
		fields = append(fields, fieldsOf(part)...)
	}
	return fields
}

// selection is a query as one worker applies it.
type selection struct {
	period period
	filter logs.Filter
	holds  predicate
}

func (p *Provider) selectionOf(query logs.Query) selection {
	return selection{periodOf(query.Range), query.Filter, p.compile(query.Filter)}
}

func (s *selection) skips(c *chunk) bool { return !s.period.touches(c) || !mayHold(s.filter, c) }

func (s *selection) takes(r *parse.Record) bool { return s.period.contains(r.Time) && s.holds(r) }
