package op

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
)

var kindNames = map[Kind]string{
	KindText: "a string", KindInt: "a whole number", KindBool: "true or false", KindList: "a list of strings",
	KindValues: "an object of strings, numbers and booleans", KindJSON: "a JSON object",
}

// decodeInput fills an input struct from a JSON object and refuses unknown names.
func decodeInput(args json.RawMessage, input reflect.Value) error {
	params := paramsOf(input.Type())
	var given map[string]json.RawMessage
	if len(args) > 0 && json.Unmarshal(args, &given) != nil {
		return fault.Invalid("the arguments must be a JSON object").WithHint("The parameters are: %s.", namesOf(params))
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		at := slices.IndexFunc(params, func(p Param) bool { return p.Name == name })
		if at < 0 {
			return fault.Invalid("there is no parameter %q", fault.Echo(name)).WithHint("The parameters are: %s.", namesOf(params))
		}
		if string(given[name]) == "null" {
			continue
		}
		param, field := params[at], input.FieldByIndex(params[at].index)
		if param.Kind == KindText && isNumber(given[name]) {
			field.SetString(string(given[name])) // an epoch or an id, as a model may send it
			continue
		}
		if names := []string(nil); param.Several && json.Unmarshal(given[name], &names) == nil {
			field.SetString(query.JoinNames(names...))
			continue
		}
		if json.Unmarshal(given[name], field.Addr().Interface()) != nil {
			return param.refuse("must be " + kindNames[param.Kind])
		}
		// An explicit zero has to be checked here, before a default replaces it.
		if param.Kind == KindInt {
			if err := param.check(reflect.Indirect(field)); err != nil {
				return err
			}
		}
	}
	return nil
}

func isNumber(value json.RawMessage) bool { return value[0] >= '0' && value[0] <= '9' }

// Settle works an input's saved view in, gives it its defaults and checks its bounds.
func Settle[I any](s *session.Session, in *I) error {
	input := reflect.ValueOf(in).Elem()
	if scoped, ok := input.Addr().Interface().(session.Scoped); ok {
		if err := s.OpenView(scoped); err != nil {
			return err
		}
	}
	if n, ok := input.Addr().Interface().(interface{ Normalize() }); ok {
		n.Normalize()
	}
	for _, param := range paramsOf(input.Type()) {
		field := input.FieldByIndex(param.index)
		switch {
		case !field.IsZero():
			if err := param.check(reflect.Indirect(field)); err != nil {
				return err
			}
		case param.Required:
			return param.refuse("is required")
		case param.Default == "":
		case param.Kind == KindText:
			field.SetString(param.Default)
		default:
			if err := json.Unmarshal([]byte(param.Default), field.Addr().Interface()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p Param) check(value reflect.Value) error {
	switch p.Kind {
	case KindInt:
		if n := int(value.Int()); n < p.Min || p.Max > 0 && n > p.Max {
			bound := "at least " + strconv.Itoa(p.Min)
			if p.Max > 0 {
				bound = "from " + strconv.Itoa(p.Min) + " to " + strconv.Itoa(p.Max)
			}
			return p.refuse("must be " + bound + ", not " + strconv.Itoa(n))
		}
	case KindText:
		return p.checkText(value)
	case KindList, KindValues:
		if p.Max > 0 && value.Len() > p.Max {
			return p.refuse("takes at most " + strconv.Itoa(p.Max) + " values")
		}
	case KindJSON:
		if p.Max > 0 && value.Len() > p.Max {
			return p.refuse("is longer than " + strconv.Itoa(p.Max) + " bytes")
		}
		if !json.Valid(value.Bytes()) || bytes.TrimSpace(value.Bytes())[0] != '{' {
			return p.refuse("must be " + kindNames[p.Kind])
		}
	case KindBool:
	}
	return nil
}

func (p Param) checkText(value reflect.Value) error {
	if p.Max > 0 && utf8.RuneCountInString(value.String()) > p.Max {
		return p.refuse("is longer than " + strconv.Itoa(p.Max) + " characters")
	}
	if len(p.Enum) == 0 {
		return nil
	}
	at := slices.IndexFunc(p.Enum, func(choice string) bool { return strings.EqualFold(choice, value.String()) })
	if at < 0 {
		return p.refuse("cannot be " + strconv.Quote(fault.Echo(value.String())))
	}
	value.SetString(p.Enum[at])
	return nil
}

func (p Param) refuse(complaint string) error {
	return fault.Invalid("%s %s", p.label(), complaint).WithHint("%s: %s.", p.Name, p.Usage())
}

func namesOf(params []Param) string {
	if len(params) == 0 {
		return "none"
	}
	names := make([]string, len(params))
	for i, param := range params {
		names[i] = param.Name
	}
	return strings.Join(names, ", ")
}

// sourceOf is the log source that an input names, if it can name one.
func sourceOf(input reflect.Value) string {
	if field := input.FieldByName("Source"); field.IsValid() {
		return field.String()
	}
	return ""
}
