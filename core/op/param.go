package op

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"unicode"
)

// Param is one field of an operation's input. It is read from the field's tags:
//
//	json:"name,omitempty"  the name over MCP; without omitempty it is required
//	help:"…"               one line for people and agents
//	flag:"…"               the flag, when it is not the name in kebab case
//	arg:"NAME"             positional on the command line, in field order
//	default:"…"            replaces the zero value of a string or an integer
//	min:"…" max:"…"        bounds of an integer; max also bounds a length
//	enum:"a,b"             the values of a string, accepted in any letter case
//	names:"true"           a string that holds several names; a repeated flag or a JSON array is joined into it
//	shrink:"true"          an integer to lower, in field order, when the result is over budget
//
// Fields of embedded structs count, and fields tagged json:"-" do not.
type Param struct {
	Name, Flag, Arg, Help string
	Kind                  Kind
	Required              bool
	Default               string
	Min, Max              int
	Enum                  []string
	Several               bool

	shrink bool
	index  []int
}

// Kind is the type of a Param. A pointer tells an explicit zero from none.
type Kind int

// The kinds, by the Go types that have them.
const (
	KindText   Kind = iota // string
	KindInt                // int, *int
	KindBool               // bool, *bool
	KindList               // []string
	KindValues             // Values
	KindJSON               // json.RawMessage holding an object
)

// Values are named scalars, kept as they were written. On the command line each
// is NAME=VALUE; in JSON a value may be a string, a number or a boolean.
type Values map[string]string

// UnmarshalJSON implements json.Unmarshaler.
func (v *Values) UnmarshalJSON(data []byte) error {
	var raw map[string]json.RawMessage
	if err := json.Unmarshal(data, &raw); err != nil {
		return err
	}
	*v = make(Values, len(raw))
	for name, value := range raw {
		text := string(value)
		if strings.ContainsAny(text[:1], `"{[n`) {
			if err := json.Unmarshal(value, &text); err != nil {
				return err
			}
		}
		(*v)[name] = text
	}
	return nil
}

func paramsOf(input reflect.Type) []Param {
	var params []Param
	for _, field := range reflect.VisibleFields(input) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous || name == "" || name == "-" {
			continue
		}
		tag := field.Tag.Get
		param := Param{
			Name: name, Flag: tag("flag"), Arg: tag("arg"), Help: tag("help"), Kind: kindOf(field.Type),
			Several: tag("names") != "", Required: options == "", Default: tag("default"), shrink: tag("shrink") != "", index: field.Index,
		}
		param.Min, _ = strconv.Atoi(tag("min")) // absent means 0
		param.Max, _ = strconv.Atoi(tag("max"))
		if tag("enum") != "" {
			param.Enum = strings.Split(tag("enum"), ",")
		}
		if param.Flag == "" {
			param.Flag = kebab(name)
		}
		params = append(params, param)
	}
	return params
}

func kindOf(t reflect.Type) Kind {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case t == reflect.TypeFor[json.RawMessage]():
		return KindJSON
	case t.Kind() == reflect.Map:
		return KindValues
	case t.Kind() == reflect.Slice:
		return KindList
	case t.Kind() == reflect.Int:
		return KindInt
	case t.Kind() == reflect.Bool:
		return KindBool
	default:
		return KindText
	}
}

func kebab(name string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(name, "_", "-") {
		if unicode.IsUpper(r) {
			out.WriteByte('-')
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}

// Usage is the help line with the values, the default and the bound.
func (p Param) Usage() string {
	var notes []string
	if len(p.Enum) > 0 {
		notes = append(notes, strings.Join(p.Enum, ", "))
	}
	if p.Default != "" {
		notes = append(notes, "default "+p.Default)
	}
	if p.Kind == KindInt && p.Max > 0 {
		notes = append(notes, "at most "+strconv.Itoa(p.Max))
	}
	if len(notes) == 0 {
		return p.Help
	}
	return p.Help + " (" + strings.Join(notes, "; ") + ")"
}

// label names the parameter in an error, for a reader of either interface.
func (p Param) label() string {
	if p.Arg != "" || p.Flag == p.Name {
		return p.Name
	}
	return p.Name + " (--" + p.Flag + ")"
}
