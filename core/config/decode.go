package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/redact"
)

// decode fills c from TOML, and refuses any key that it has no place for.
func decode(content []byte, c *Config, check *checker) {
	meta, err := toml.Decode(string(content), c)
	if err != nil {
		check.failure = fault.New(fault.ConfigurationInvalid, "%s: %s", check.file, withoutValues(err, content)).
			WithHint(`The file is TOML: text goes in quotes, as in url = "https://…" and timeout = "15s". config.example.toml shows every key.`)
		return
	}
	for _, key := range meta.Keys() {
		// The decoder skips, without a word, a value that stands where a map should.
		if kind := typeAt(key); kind != nil && kind.Kind() == reflect.Map && meta.Type(key...) != "Hash" {
			check.at(key...).refuse("", "must be a table of names", fmt.Sprintf("Write each entry as [%s.NAME].", key))
		}
	}
	for _, key := range meta.Undecoded() {
		name := key[len(key)-1]
		if redact.SecretKey(strings.TrimSuffix(name, "s")) || redact.SecretKey(name) || name == "key" || name == "keys" {
			check.at(key...).refuse("", "is a literal secret, which the configuration never holds",
				"Remove it. Store the value with `searchops credentials set NAME` or export it, and give NAME in password_ref, token_ref or key_refs.")
		}
		check.at(key...).refuse("", "is not a known key", "The keys here are: "+strings.Join(sortedKeys(keysOf(typeAt(key[:len(key)-1]))), ", ")+".")
	}
}

// withoutValues cuts the decoder's message where it starts to quote the file.
func withoutValues(err error, content []byte) string {
	parse, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return strings.TrimPrefix(err.Error(), "toml: ") // names types only
	}
	reason := parse.Message
	if pasted := pastedMark(content, parse.Position.Line); pasted != "" {
		reason = "it has " + pasted
	} else if strings.Contains(reason, "already been defined") || strings.Contains(reason, "was already created") {
		reason = "a key or table is defined twice"
	} else if at := strings.IndexAny(reason, "\"'`0123456789"); at >= 0 && !strings.Contains(reason, "UTF-") {
		reason = reason[:at] + "…"
	}
	if parse.LastKey != "" {
		return fmt.Sprintf("line %d, at %s, is not valid (%s)", parse.Position.Line, redact.Text(parse.LastKey), reason)
	}
	return fmt.Sprintf("line %d is not valid (%s)", parse.Position.Line, reason)
}

// pastedMark names what a web page, a chat or an editor left in a line, and is hard to see there.
func pastedMark(content []byte, number int) string {
	lines := strings.Split(string(content), "\n")
	line := strings.TrimSuffix(lines[min(max(number, 1), len(lines))-1], "\r")
	for _, mark := range [][2]string{
		{"\r", "line ends of CR alone; save it with LF or CRLF"}, {"```", "a Markdown fence"},
		{"\u00a0", "a no-break space"}, {"“", "a typographic quote"}, {"‘", "a typographic quote"},
	} {
		if strings.Contains(line, mark[0]) {
			return mark[1]
		}
	}
	return ""
}

// typeAt returns the type that holds a key's value, or nil for an unknown key.
func typeAt(key toml.Key) reflect.Type {
	kind := reflect.TypeFor[Config]()
	for _, name := range key {
		if kind.Kind() == reflect.Map {
			kind = kind.Elem()
		} else if kind = keysOf(kind)[name]; kind == nil {
			return nil
		}
		if kind.Kind() == reflect.Pointer {
			kind = kind.Elem()
		}
	}
	return kind
}

func keysOf(table reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	if table != nil && table.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(table) {
			if name, _, _ := strings.Cut(field.Tag.Get("toml"), ","); name != "" && name != "-" {
				keys[name] = field.Type
			}
		}
	}
	return keys
}
