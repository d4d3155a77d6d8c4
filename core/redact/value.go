package redact

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
)

// Value redacts, in place, everything exported that pointer leads to: strings,
// raw JSON, map keys, and the values of secret map keys. A struct field tagged
// `redact:"-"` is left alone. Only what changes is written to, and the data
// must hold no cycle.
func Value(pointer any) { walk(reflect.ValueOf(pointer)) }

// walk reports whether it changed anything.
func walk(v reflect.Value) (changed bool) {
	switch v.Kind() {
	case reflect.String:
		hidden := Text(v.String())
		if changed = hidden != v.String() && v.Type() != reflect.TypeFor[json.Number](); changed {
			v.SetString(hidden)
		}
	case reflect.Pointer:
		return !v.IsNil() && walk(v.Elem())
	case reflect.Interface:
		if v.IsNil() {
			return false
		}
		held := settable(v.Elem())
		if changed = walk(held); changed {
			v.Set(held)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); (field.IsExported() || field.Anonymous) && field.Tag.Get("redact") != "-" {
				isKey := field.Type.Kind() == reflect.String && holdsMessage(field.Name) && endsPrivateKey(v.Field(i).String())
				changed = isKey && mask(v.Field(i)) || walk(v.Field(i)) || changed
			}
		}
	case reflect.Slice, reflect.Array:
		return walkList(v)
	case reflect.Map:
		return walkMap(v)
	}
	return changed
}

func walkList(v reflect.Value) (changed bool) {
	if v.Type() == reflect.TypeFor[json.RawMessage]() {
		hidden := JSON(v.Bytes())
		if changed = !bytes.Equal(hidden, v.Bytes()); changed {
			v.SetBytes(hidden)
		}
		return changed
	}
	for i := range v.Len() {
		changed = walk(v.Index(i)) || changed
	}
	return changed
}

func walkMap(v reflect.Value) (changed bool) {
	keys := v.MapKeys()
	// Decide first: hiding one entry changes what it says of its neighbours.
	secret := make([]bool, len(keys))
	for i, key := range keys {
		secret[i] = key.Kind() == reflect.String && holdsSecret(v, keys, key)
	}
	for i, key := range keys {
		name, value := settable(key), settable(v.MapIndex(key))
		if secret[i] && mask(value) || walk(value) {
			v.SetMapIndex(key, value)
			changed = true
		}
		if walk(name) {
			v.SetMapIndex(key, reflect.Value{})
			v.SetMapIndex(name, value)
			changed = true
		}
	}
	return changed
}

// holdsSecret judges a map's entry by its key, or by the entry beside it that
// names it: env.0.name for env.0.value.
func holdsSecret(entries reflect.Value, keys []reflect.Value, key reflect.Value) bool {
	name := key.String()
	text, isText := textOf(entries.MapIndex(key))
	if pairs, isValue := PairOf(name); isValue {
		for _, sibling := range keys {
			if !NamesPairs(sibling.String(), pairs) {
				continue
			}
			// The names and the values of a list of pairs come joined by commas, so any name counts.
			if names, _ := textOf(entries.MapIndex(sibling)); namedSecret(strings.Split(names, ", "), text) {
				return true
			}
		}
	}
	return isText && hidesField(name, text) || !isText && SecretKey(name)
}

// textOf gives a string, also one that an interface or a struct's field Text holds.
func textOf(v reflect.Value) (text string, ok bool) {
	switch v.Kind() {
	case reflect.String:
		return v.String(), true
	case reflect.Interface:
		return textOf(v.Elem())
	case reflect.Struct:
		return textOf(v.FieldByName("Text"))
	}
	return "", false
}

// mask puts Mask in place of a whole value, where its type can hold one.
func mask(v reflect.Value) bool {
	whole, replaceable := v.Addr().Interface().(interface{ Replace(text string) })
	switch {
	case replaceable:
		whole.Replace(Mask)
	case v.Kind() == reflect.String:
		v.SetString(Mask)
	case v.Kind() == reflect.Interface && v.NumMethod() == 0:
		v.Set(reflect.ValueOf(Mask))
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes(quote(Mask))
	case v.Type() == reflect.TypeFor[[]string]():
		v.Set(reflect.ValueOf([]string{Mask}))
	default:
		return false
	}
	return true
}

func settable(v reflect.Value) reflect.Value {
	duplicate := reflect.New(v.Type()).Elem()
	duplicate.Set(v)
	return duplicate
}
