package query

import (
	"strconv"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
)

// Condition is one entry of Scope.Where.
type Condition struct {
	Field string
	// Op is =, !=, >=, <=, > or <.
	Op    string
	Value string
}

const operatorChars = "=!<>"

// String writes the condition so that ParseCondition reads it back unchanged.
func (c Condition) String() string {
	field, value := c.Field, c.Value
	if strings.ContainsAny(field, operatorChars) || needsQuotes(field) {
		field = strconv.Quote(field)
	}
	if strings.HasPrefix(value, "=") || needsQuotes(value) {
		value = strconv.Quote(value)
	}
	return field + c.Op + value
}

func needsQuotes(text string) bool {
	return strings.HasPrefix(text, `"`) || text != strings.TrimSpace(text) || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
}

// ParseCondition reads field=value. Spaces around the parts do not count, and
// either part may stand in double quotes.
func ParseCondition(text string) (Condition, error) {
	rest := strings.TrimSpace(text)
	field, err := strconv.QuotedPrefix(rest)
	if err != nil || field[0] != '"' {
		field = rest[:max(0, strings.IndexAny(rest, operatorChars))]
	}
	rest = strings.TrimSpace(rest[len(field):])
	for _, op := range []string{"==", "!=", ">=", "<=", "=", ">", "<"} {
		if value, found := strings.CutPrefix(rest, op); found && unquote(field) != "" {
			return Condition{Field: unquote(field), Op: strings.Replace(op, "==", "=", 1), Value: unquote(value)}, nil
		}
	}
	return Condition{}, fault.Invalid("where %q is not a condition", fault.Echo(text)).
		WithHint("Write field=value, field!=value, field>=value or field<=value, such as host.name=web-3.")
}

func unquote(text string) string {
	text = strings.TrimSpace(text)
	if inside, err := strconv.Unquote(text); err == nil && text[0] == '"' {
		return inside
	}
	return text
}

// unitHint is the fix for a condition that inMilliseconds refuses.
const unitHint = "Give a number in the field's own unit, or use durationMs, which takes 500ms or 1.5s."

// inMilliseconds reads durationMs > 1.5s as durationMs > 1500. It refuses a range with a unit of
// any other field: its own unit is unknown, and compared as text 90 would be more than 500ms.
func (c Condition) inMilliseconds() (_ Condition, ok bool) {
	length, err := time.ParseDuration(strings.ReplaceAll(c.Value, " ", ""))
	_, notNumber := strconv.ParseFloat(c.Value, 64)
	role, _ := logs.OptionalRole(c.Field)
	switch hasUnit := err == nil && notNumber != nil; {
	case role != logs.RoleDuration:
		return c, !hasUnit || !c.isRange()
	case hasUnit:
		c.Value = strconv.FormatFloat(float64(length)/float64(time.Millisecond), 'f', -1, 64)
		return c, true
	}
	return c, notNumber == nil || !c.isRange()
}

func (c Condition) isRange() bool { return strings.ContainsAny(c.Op, "<>") }

func (c Condition) filter() logs.Filter {
	equals := logs.Equals{Field: c.Field, Value: c.Value}
	switch c.Op {
	case "=":
		return equals
	case "!=":
		return logs.Not{Filter: equals}
	}
	compare := logs.Compare{Field: c.Field, Op: logs.Op(c.Op[:1] + "="), Value: c.Value}
	var filter logs.Filter = compare
	if level := logs.ParseLevel(c.Value); level != "" && c.Field == string(logs.RoleLevel) {
		filter = compareLevels(compare.Op, level)
	}
	if len(c.Op) == 1 {
		return logs.And(filter, logs.Not{Filter: equals})
	}
	return filter
}

// compareLevels orders levels by severity, where a Compare would order their names.
func compareLevels(op logs.Op, level logs.Level) logs.Filter {
	if op == logs.AtLeast {
		return logs.MinLevel{Level: level}
	}
	var milder logs.Any
	for _, l := range logs.Levels[:level.Rank()] {
		milder = append(milder, logs.Equals{Field: string(logs.RoleLevel), Value: string(l)})
	}
	return milder
}

// RefuseSecret keeps a secret from being read out of keys, order or hit counts.
func RefuseSecret(use string, fields ...string) error {
	for _, field := range fields {
		if redact.SecretKey(field) {
			return fault.Invalid("the field %q holds secrets and cannot be %s", fault.Echo(field), use).WithHint("Choose another field.")
		}
	}
	return nil
}

// refuseGuess turns away a whole value with a password in it, since the number of hits would confirm the password.
func refuseGuess(filter logs.Filter) error {
	for _, leaf := range logs.Leaves(filter) {
		equals, _ := leaf.(logs.Equals)
		if value := redact.InText(equals.Value); string(value.Searchable(strings.ToLower(equals.Value))) != equals.Value {
			return fault.Invalid("the value for %q holds a secret that could be guessed, so it cannot be filtered on", fault.Echo(equals.Field)).
				WithHint("Search for the text around it with --query.")
		}
	}
	return nil
}
