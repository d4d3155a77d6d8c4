package op

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/session"
)

// CommandLine writes an input as a line for a POSIX shell. The line is for passing
// on, so a secret that was searched for is not in it.
func CommandLine[I any](s *session.Session, about *About, in I) string {
	input := reflect.Indirect(reflect.ValueOf(in))
	words := append([]string{"searchops"}, strings.Fields(about.Path)...)
	if about.ReadsLogs {
		if src, err := s.Source(sourceOf(input)); err == nil {
			words = append(words, src.Words...)
		} else {
			words = append(words, "--source", sourceOf(input))
		}
	}
	params := slices.DeleteFunc(paramsOf(input.Type()), func(p Param) bool { return about.ReadsLogs && p.Name == "source" })
	return ShellLine(slices.Concat(words, s.Flags, arguments(params, input))...)
}

// Flags writes an input as the flags of a command line.
func Flags[I any](in I) string {
	input := reflect.ValueOf(in)
	return ShellLine(arguments(paramsOf(input.Type()), input)...)
}

// arguments gives the flags of the parameters that are set, and then the positional ones.
func arguments(params []Param, input reflect.Value) []string {
	var words, positional []string
	for _, param := range params {
		field := input.FieldByIndex(param.index)
		switch {
		case field.IsZero():
		case param.Arg != "":
			positional = append(positional, param.texts(field)...)
		case param.Kind == KindBool && reflect.Indirect(field).Bool():
			words = append(words, "--"+param.Flag)
		case param.Kind == KindBool:
			words = append(words, "--"+param.Flag+"=false")
		default:
			for _, text := range param.texts(field) {
				words = append(words, "--"+param.Flag, text)
			}
		}
	}
	if slices.ContainsFunc(positional, func(word string) bool { return strings.HasPrefix(word, "-") }) {
		words = append(words, "--")
	}
	return append(words, positional...)
}

// ShellLine redacts and quotes words for a POSIX shell.
func ShellLine(words ...string) string {
	words = slices.Clone(words)
	for i, word := range words {
		words[i] = shellWord(redact.Text(word))
	}
	return strings.Join(words, " ")
}

// texts gives the value as the command line takes it, one string per use of the flag.
func (p Param) texts(field reflect.Value) []string {
	switch value := reflect.Indirect(field).Interface().(type) {
	case []string:
		return value
	case Values:
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(value)) {
			pairs = append(pairs, name+"="+value[name])
		}
		return pairs
	default:
		if p.Kind == KindJSON {
			return []string{string(field.Bytes())}
		}
		return []string{fmt.Sprint(value)}
	}
}

// shellWord quotes a word so that a shell reads it back unchanged. Control
// characters, which a terminal would act on when the line is pasted, are spelt
// out in the $'…' form.
func shellWord(word string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%"
	if word != "" && word[0] != '=' && strings.Trim(word, bare) == "" {
		return word
	}
	if !strings.ContainsFunc(word, unicode.IsControl) {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var out strings.Builder
	for _, b := range []byte(word) {
		// A quote is spelt out too, so that a shell without this form still reads one inert word.
		if b < ' ' || b > '~' || b == '\'' || b == '\\' {
			fmt.Fprintf(&out, `\%03o`, b)
		} else {
			out.WriteByte(b)
		}
	}
	return "$'" + out.String() + "'"
}
