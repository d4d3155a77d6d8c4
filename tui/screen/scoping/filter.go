package scoping

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// filterBar edits the scope's words and conditions as one line.
type filterBar struct {
	ui    *screen.Context
	scope *screen.Scope
	// values holds the common values of the fields that were asked for.
	values  map[string][]logs.Group
	request screen.Request
}

// PromptFilter opens the filter bar.
func PromptFilter(ui *screen.Context) {
	bar := &filterBar{ui: ui, scope: ui.Owner().Scope, values: map[string][]logs.Group{}}
	ui.WithFields(func() {})
	p := dialog.NewPrompt(ui, "Filter", bar.text(), func(text string) {
		bar.request.Stop()
		ui.WithFields(func() {
			if ui.Owner().Scope == bar.scope {
				ui.ChangeScope(func(s *query.Scope) { s.Where, s.Query = bar.read(text) })
			}
		})
	})
	p.Input.Placeholder = `words  "a phrase"  -without  field=value  field!=value  field>=500`
	p.History, p.Explain, p.Complete = "filter", bar.explain, bar.complete
}

func (f *filterBar) text() string {
	text := ""
	for _, where := range f.scope.Where {
		if condition, err := query.ParseCondition(where); err == nil {
			where = asTerm(condition)
		}
		text += where + " "
	}
	if f.scope.Query != "" {
		text += f.scope.Query + " "
	}
	return text
}

// asTerm writes a condition as one term of the bar.
func asTerm(c query.Condition) string {
	if text := c.String(); !strings.ContainsAny(text, ` "`) {
		return text
	}
	quoted := func(text string) string {
		if strings.ContainsAny(text, ` "=!<>`) || strconv.Quote(text) != `"`+text+`"` {
			return strconv.Quote(text)
		}
		return text
	}
	return quoted(c.Field) + c.Op + quoted(c.Value)
}

// terms splits text at the spaces outside double quotes. A quote with no partner is itself.
func terms(text string) []string {
	var out []string
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		end := 0
		for end < len(text) && text[end] != ' ' {
			quoted, err := strconv.QuotedPrefix(text[end:])
			if err != nil || text[end] != '"' {
				quoted = text[end : end+1]
			}
			end += len(quoted)
		}
		out, text = append(out, text[:end]), text[end:]
	}
	return out
}

// read takes as conditions the terms that name a field of the source. The rest
// are words, so that pasted log text such as "retries=3" is searched for.
func (f *filterBar) read(text string) (where []string, rest string) {
	var words []string
	for _, term := range terms(text) {
		if condition, err := query.ParseCondition(term); err == nil && f.isField(condition.Field, term) {
			where = append(where, condition.String())
		} else {
			words = append(words, term)
		}
	}
	if len(where) == 0 {
		return nil, strings.TrimSpace(text)
	}
	return where, strings.Join(words, " ")
}

func (f *filterBar) isField(name, term string) bool {
	fields := f.ui.Fields.All
	inUse := func(where string) bool {
		condition, err := query.ParseCondition(where)
		return err == nil && condition.Field == name
	}
	notInName := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._@", r)
	}
	switch {
	case slices.ContainsFunc(fields, func(field logs.FieldType) bool { return field.Path == name }),
		slices.ContainsFunc(f.scope.Where, inUse), strings.HasPrefix(term, strconv.Quote(name)):
		return true
	}
	return len(fields) == 0 && !strings.ContainsFunc(name, notInName)
}

func (f *filterBar) explain(text string) line {
	where, query := f.read(text)
	var parts []line
	for _, condition := range where {
		parts = append(parts, line{show.Muted("where "), show.Styled(widget.Slot, condition)})
	}
	if query != "" {
		parts = append(parts, line{show.Muted("message has "), show.Plain(show.Brief(query, 120))})
	}
	if parts == nil {
		return line{show.Muted("no filter")}
	}
	return show.Dotted(parts...)
}

// complete offers field names for a bare word, and a field's values after its operator.
func (f *filterBar) complete(before string) []dialog.Completion {
	term := ""
	if all := terms(before); len(all) > 0 && !strings.HasSuffix(before, " ") {
		term = all[len(all)-1]
	}
	head := strings.TrimSuffix(before, term)
	var offers []dialog.Completion
	condition, err := query.ParseCondition(term)
	if err != nil {
		for _, field := range widget.Matching(f.ui.Fields.All, term, func(field logs.FieldType) string { return field.Path }) {
			offers = append(offers, dialog.Completion{Label: field.Path, Note: field.Type, Replacement: head + asTerm(query.Condition{Field: field.Path, Op: "="})})
		}
		return offers
	}
	if !f.isField(condition.Field, term) {
		return nil
	}
	typed := strings.TrimPrefix(condition.Value, `"`)
	for _, value := range widget.Matching(f.valuesOf(condition.Field), typed, func(g logs.Group) string { return g.Key }) {
		condition.Value = value.Key
		offers = append(offers, dialog.Completion{Label: value.Key, Note: doc.Counted(value.Count, "event"), Replacement: head + asTerm(condition) + " "})
	}
	return offers
}

// valuesOf asks once for a field's values, leaving out the filter that is being edited.
func (f *filterBar) valuesOf(field string) []logs.Group {
	values, asked := f.values[field]
	if !asked && !f.request.Running() {
		f.values[field] = nil
		in := core.AggregateInput{Scope: f.scope.Pinned(), GroupBy: field, Limit: screen.MaxGroups}
		in.Where, in.Query = nil, ""
		screen.Run(f.ui, &f.request, core.Aggregate, in, func(result *core.AggregateResult) { f.values[field] = result.Groups })
	}
	return values
}
