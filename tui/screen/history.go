package screen

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/privatefile"
	"github.com/searchops-dev/searchops/core/redact"
)

const maxHistory = 100

// History is what was entered at each kind of prompt, oldest first. It is a
// convenience, so a file that cannot be read or written costs no message.
type History struct {
	path  string
	lists map[string][]string
}

// Of lists the entries of one kind of prompt, oldest first.
func (h *History) Of(kind string) []string {
	if kind != "" && h.lists == nil {
		text, _ := os.ReadFile(h.path)
		h.lists = decodeHistories(text)
	}
	return h.lists[kind]
}

func decodeHistories(text []byte) map[string][]string {
	var lists map[string][]string
	if json.Unmarshal(text, &lists) != nil || lists == nil {
		return map[string][]string{}
	}
	return lists
}

// Remember keeps an entry for later runs too, unless it holds a secret.
func (ui *Context) Remember(kind, text string) {
	text = strings.TrimSpace(text)
	if kind == "" || text == "" || redact.Text(text) != text {
		return
	}
	ui.History.Of(kind)
	appendEntry(ui.History.lists, kind, text)
	path := ui.History.path
	Ask(ui, &Request{}, func(ctx context.Context, _ func(Reply)) (struct{}, error) {
		return struct{}{}, privatefile.Update(context.WithoutCancel(ctx), path, func(old []byte) ([]byte, error) {
			lists := decodeHistories(old) // another console may have added to them
			appendEntry(lists, kind, text)
			return json.Marshal(lists)
		})
	}, func(struct{}) {})
}

func appendEntry(lists map[string][]string, kind, text string) {
	list := append(slices.DeleteFunc(lists[kind], func(old string) bool { return old == text }), text)
	lists[kind] = list[max(0, len(list)-maxHistory):]
}
