package count

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/redact"
)

// Selection is a query as one goroutine applies it.
type Selection struct {
	period period
	filter logs.Filter
	holds  func(*parse.Record) bool
}

// Select compiles a query. zone is for times in the filter that state none.
func Select(query logs.Query, zone *time.Location) Selection {
	return Selection{periodOf(query.Range), query.Filter, Compile(query.Filter, zone)}
}

// Skips reports whether the query selects nothing of a block.
func (s *Selection) Skips(b *Block) bool { return !s.period.touches(b) || !b.mayHold(s.filter) }

// Takes reports whether the query selects an event.
func (s *Selection) Takes(r *parse.Record) bool { return s.period.contains(r.Time) && s.holds(r) }

// Compile turns a filter into a test, which has scratch space and so is for one goroutine.
func Compile(filter logs.Filter, zone *time.Location) func(*parse.Record) bool {
	switch f := filter.(type) {
	case logs.All:
		return junction(f, false, zone)
	case logs.Any:
		return junction(f, true, zone)
	case logs.Not:
		holds := Compile(f.Filter, zone)
		return func(r *parse.Record) bool { return !holds(r) }
	case logs.MinLevel:
		rank := uint8(max(1, f.Level.Rank()))
		return func(r *parse.Record) bool { return r.Level >= rank }
	case logs.Equals:
		return comparison(f.Field, f.Value, "", zone)
	case logs.Compare:
		return comparison(f.Field, f.Value, f.Op, zone)
	case logs.Text:
		search := textSearch{strings.ToLower(f.Phrase), containing(f.Phrase)}
		return search.finds
	case logs.Contains:
		return anyInClear(f.Field, f.Phrase, containing(f.Phrase))
	case logs.Wildcard:
		return anyInClear(f.Field, strings.Join(f.Parts, "\n"), fitting(f.Parts))
	case logs.Exists:
		return anyValue(writtenValues(f.Field), func([]byte) bool { return true })
	case logs.Matches:
		return matching(f)
	default:
		return func(*parse.Record) bool { return true }
	}
}

// junction gives decisive as soon as one of the filters does, and tries those that read much text last.
func junction(filters []logs.Filter, decisive bool, zone *time.Location) func(*parse.Record) bool {
	var cheap, costly []func(*parse.Record) bool
	for _, filter := range filters {
		switch filter.(type) {
		case logs.Text, logs.Matches:
			costly = append(costly, Compile(filter, zone))
		default:
			cheap = append(cheap, Compile(filter, zone))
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

func anyValue(values func(*parse.Record) [][]byte, holds func([]byte) bool) func(*parse.Record) bool {
	return func(r *parse.Record) bool { return slices.ContainsFunc(values(r), holds) }
}

// comparison tests for equality when op is empty.
func comparison(field, operand string, op logs.Op, zone *time.Location) func(*parse.Record) bool {
	holds := func(order int) bool {
		return order == 0 || order > 0 && op == logs.AtLeast || order < 0 && op == logs.AtMost
	}
	switch logs.Role(field) {
	case logs.RoleLevel:
		number, _ := strconv.ParseInt(operand, 10, 64)
		rank := uint8(parse.ScaleFor(field, []int64{number}).Parse(operand).Rank())
		return func(r *parse.Record) bool { return rank > 0 && r.Level > 0 && holds(cmp.Compare(r.Level, rank)) }
	case logs.RoleTimestamp:
		if at, ok := parse.Time(operand, zone); ok {
			return func(r *parse.Record) bool { return r.Time != logs.NoTime && holds(cmp.Compare(r.Time, at.UnixNano())) }
		}
	}
	values := valuesOf(field)
	if op == "" {
		if redact.Unguessable(operand) && !strings.Contains(operand, redact.Mask) {
			values = writtenValues(field)
		}
		return anyValue(values, func(value []byte) bool { return string(value) == operand })
	}
	number, numeric := Number([]byte(operand))
	return anyValue(values, func(value []byte) bool {
		if numeric {
			if n, ok := Number(value); ok {
				return holds(cmp.Compare(n, number))
			}
		}
		shown := redact.InField(field, string(value)).String()
		return shown != redact.Mask && holds(strings.Compare(shown, operand))
	})
}

// Number reads a field's value as a number: not "Inf", not "NaN".
func Number(value []byte) (float64, bool) {
	if len(value) == 0 || !ascii.IsDigit(value[len(value)-1]) {
		return 0, false
	}
	number, err := strconv.ParseFloat(string(value), 64)
	return number, err == nil
}

// containing looks for a phrase in any letter case.
func containing(phrase string) func([]byte) bool {
	phrase = strings.ToLower(phrase)
	wanted := []byte(phrase)
	if slices.ContainsFunc(wanted, func(c byte) bool { return c >= utf8.RuneSelf }) {
		return func(text []byte) bool { return bytes.Contains(bytes.ToLower(text), wanted) }
	}
	wanted = setCaseBits(wanted)
	var folded []byte
	return func(text []byte) bool {
		folded = setCaseBits(append(folded[:0], text...))
		for from := 0; ; from++ {
			at := bytes.Index(folded[from:], wanted)
			if at < 0 {
				return false
			}
			if from += at; ascii.EqualFold(text[from:from+len(wanted)], phrase) {
				return true
			}
		}
	}
}

// setCaseBits lowers the letters of a text eight at a time. It changes other
// bytes too, so what is found in the result must be checked in the original.
func setCaseBits(text []byte) []byte {
	rest := text
	for ; len(rest) >= 8; rest = rest[8:] {
		binary.LittleEndian.PutUint64(rest, binary.LittleEndian.Uint64(rest)|ascii.CaseBits)
	}
	for i := range rest {
		rest[i] |= 0x20
	}
	return text
}

// fitting tests for the parts of a logs.Wildcard.
func fitting(parts []string) func([]byte) bool {
	wanted := make([][]byte, max(1, len(parts)))
	for i, part := range parts {
		wanted[i] = []byte(strings.ToLower(part))
	}
	return func(value []byte) bool {
		rest, found := bytes.CutPrefix(bytes.ToLower(value), wanted[0])
		if len(wanted) == 1 {
			return found && len(rest) == 0
		}
		for i := 1; found && i < len(wanted)-1; i++ {
			_, rest, found = bytes.Cut(rest, wanted[i])
		}
		return found && bytes.HasSuffix(rest, wanted[len(wanted)-1])
	}
}

// matching looks for the template's longest literal first, which turns most messages away cheaply.
func matching(f logs.Matches) func(*parse.Record) bool {
	longest := []byte(slices.MaxFunc(append(slices.Clone(f.Template.Literals()), ""), func(a, b string) int { return len(a) - len(b) }))
	return func(r *parse.Record) bool {
		text := r.Text()
		return bytes.Contains(text, longest) && f.Template.MatchInClear(text)
	}
}

// FieldsOf lists the fields and roles that a filter reads.
func FieldsOf(filter logs.Filter) (fields []string) {
	for _, leaf := range logs.Leaves(filter) {
		switch f := leaf.(type) {
		case logs.MinLevel:
			fields = append(fields, string(logs.RoleLevel))
		case logs.Equals:
			fields = append(fields, f.Field)
		case logs.Compare:
			fields = append(fields, f.Field)
		case logs.Contains:
			fields = append(fields, f.Field)
		case logs.Wildcard:
			fields = append(fields, f.Field)
		case logs.Exists:
			fields = append(fields, f.Field)
		}
	}
	return fields
}
