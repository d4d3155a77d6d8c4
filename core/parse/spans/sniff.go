package spans

import (
	"bytes"
	"encoding/json"
)

var byteOrderMark = []byte("\ufeff")

// maxDepth is how far into nested JSON the parts of a span are looked for.
const maxDepth = 12

// Sniff gives the layout of a file from its first bytes, or nil if it does not
// hold spans. The head should cover the first span; 64 KB does. If byLine is
// set each line can go to Decoder.Decode, and otherwise the file needs Decoder.Stream.
func Sniff(head []byte) (layout *Layout, byLine bool) {
	head = bytes.TrimSpace(bytes.TrimPrefix(head, byteOrderMark))
	if len(head) == 0 || head[0] != '{' && head[0] != '[' {
		return nil, false
	}
	tokens, paths := json.NewDecoder(bytes.NewReader(head)), map[string]bool{}
	whole := collectPaths(tokens, "", 0, paths)
	if layout = ForFields(func(field string) bool { return paths[field] }); layout == nil {
		return nil, false
	}
	// A line of a batch format has no bound on its length, so those are always streamed.
	return layout, whole && layout.batch == single && head[0] == '{' && bytes.IndexByte(head[:tokens.InputOffset()], '\n') < 0
}

// collectPaths notes the dotted path of every key in the next value, and
// reports whether the value was whole. Arrays add nothing to a path.
func collectPaths(tokens *json.Decoder, prefix string, depth int, paths map[string]bool) bool {
	token, err := tokens.Token()
	opening, nested := token.(json.Delim)
	if !nested || depth > maxDepth {
		return err == nil && !nested
	}
	for tokens.More() {
		inner := prefix
		if opening == '{' {
			token, _ := tokens.Token()
			key, isKey := token.(string)
			if !isKey {
				return false
			}
			paths[prefix+key], inner = true, prefix+key+"."
		}
		if !collectPaths(tokens, inner, depth+1, paths) {
			return false
		}
	}
	_, err = tokens.Token()
	return err == nil
}
