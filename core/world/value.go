package world

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core/redact"
)

// decode reads valid JSON and keeps its numbers as written.
func decode(valid []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(valid))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // every caller has validated or encoded it
	return value
}

// encode writes the canonical form: no spaces, keys in order.
func encode(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // decoded JSON and this package's structs always encode
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// redacted goes through the canonical form, so the server's order of keys makes no difference.
func redacted(value any) any { return decode(redact.JSON(encode(value))) }

func hash(value any) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(encode(value))) }

// plain writes a value for reading. A string keeps its quotes only where it
// could be taken for something else, such as "3", "null" or "".
func plain(value json.RawMessage) string {
	if text, ok := decode(value).(string); ok && strings.TrimSpace(text) == text && text != "" && !json.Valid([]byte(text)) {
		return text
	}
	return string(value)
}

// resolve follows a JSON Pointer (RFC 6901). What lies inside a masked value is masked.
func resolve(value any, pointer string) (any, bool) {
	for token := range strings.SplitSeq(pointer[1:], "/") {
		switch parent := value.(type) {
		case map[string]any:
			var found bool
			if value, found = parent[strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~")]; !found {
				return nil, false
			}
		case []any:
			i, err := strconv.Atoi(token)
			if err != nil || i < 0 || i >= len(parent) || strconv.Itoa(i) != token {
				return nil, false
			}
			value = parent[i]
		default:
			return value, value == redact.Mask
		}
	}
	return value, true
}

// prune returns a copy of value within the limits, and whether that lost anything.
func prune(value any, depth int) (pruned any, cut bool) {
	child := func(item any) any {
		item, lost := prune(item, depth-1)
		cut = cut || lost
		return item
	}
	switch value := value.(type) {
	case string:
		return redact.Shorten(value, maxTextRunes)
	case []any:
		if depth == 0 && len(value) > 0 {
			return "[…]", true
		}
		items := make([]any, min(len(value), maxItems))
		for i := range items {
			items[i] = child(value[i])
		}
		return items, cut || len(items) < len(value)
	case map[string]any:
		if depth == 0 && len(value) > 0 {
			return "{…}", true
		}
		members := make(map[string]any, len(value))
		for key, item := range value {
			members[key] = child(item)
		}
		return members, cut
	}
	return value, false
}

// member extends a path by a key, which is quoted when it would read as more than one step.
func member(path, key string) string {
	switch {
	case path == "":
		return key
	case key == "" || strings.ContainsAny(key, ".[]\" "):
		return path + "[" + strconv.Quote(key) + "]"
	}
	return path + "." + key
}

func element(path string, i int) string { return path + "[" + strconv.Itoa(i) + "]" }
