package query

import (
	"slices"
	"strconv"
	"strings"
)

// JoinNames writes several services, sources or fields as the one text that a
// parameter holds. A name that has a comma of its own goes in double quotes.
func JoinNames(names ...string) string {
	written := make([]string, len(names))
	for i, name := range names {
		if written[i] = name; strings.Contains(name, ",") || needsQuotes(name) {
			written[i] = strconv.Quote(name)
		}
	}
	return strings.Join(written, ",")
}

// SplitNames is the reverse of JoinNames. It leaves out empty and repeated names.
func SplitNames(list string) []string {
	var names []string
	for list = strings.TrimSpace(list); list != ""; list = strings.TrimSpace(list) {
		quoted := ""
		if list[0] == '"' {
			quoted, _ = strconv.QuotedPrefix(list) // a quote without a partner is itself
		}
		var name string
		name, list, _ = strings.Cut(list[len(quoted):], ",")
		if name = unquote(quoted + name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
