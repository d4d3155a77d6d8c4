package tui

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/widget"
)

// filterBar edits the scope's words and conditions as one line.
type filterBar struct {
	app   *app
	scope *scope
	// values holds the common values of the fields that were asked for.
	values  map[string][]logs.Group
	request request
}

func (a *app) promptFilter() {
	bar := &filterBar{app: a, scope: a.owner().scope, values: map[string][]logs.Group{}}
	a.withFields(func() {})
	p := a.prompt("Filter", bar.text(), func(text string) {
		bar.request.stop()
		a.withFields(func() {
			if a.owner().scope == bar.scope {
				a.changeScope(func(s *core.Scope) { s.Where, s.Query = bar.read(text) })
			}
		})
	})
	p.input.Placeholder = `words  "a phrase"  -without  field=value  field!=value  field>=500`
	p.history, p.explain, p.complete = "filter", bar.explain, bar.complete
}

func (f *filterBar) text() string {
	text := ""
	for _, where := range f.scope.Where {
		if condition, err := core.ParseCondition(where); err == nil {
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
func asTerm(c core.Condition) string {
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
func (f *filterBar) read(text string) (where []string, query string) {
	var words []string
	for _, term := range terms(text) {
		if condition, err := core.ParseCondition(term); err == nil && f.isField(condition.Field, term) {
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
	fields := f.app.schema.fields
	inUse := func(where string) bool {
		condition, err := core.ParseCondition(where)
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
		parts = append(parts, line{muted("where "), styled(widget.Slot, condition)})
	}
	if query != "" {
		parts = append(parts, line{muted("message has "), plain(brief(query, 120))})
	}
	if parts == nil {
		return line{muted("no filter")}
	}
	return dotted(parts...)
}

// complete offers field names for a bare word, and a field's values after its operator.
func (f *filterBar) complete(before string) []completion {
	term := ""
	if all := terms(before); len(all) > 0 && !strings.HasSuffix(before, " ") {
		term = all[len(all)-1]
	}
	head := strings.TrimSuffix(before, term)
	var offers []completion
	condition, err := core.ParseCondition(term)
	if err != nil {
		for _, field := range widget.Matching(f.app.schema.fields, term, func(field logs.FieldType) string { return field.Path }) {
			offers = append(offers, completion{field.Path, field.Type, head + asTerm(core.Condition{Field: field.Path, Op: "="})})
		}
		return offers
	}
	if !f.isField(condition.Field, term) {
		return nil
	}
	typed := strings.TrimPrefix(condition.Value, `"`)
	for _, value := range widget.Matching(f.valuesOf(condition.Field), typed, func(g logs.Group) string { return g.Key }) {
		condition.Value = value.Key
		offers = append(offers, completion{value.Key, doc.Counted(value.Count, "event"), head + asTerm(condition) + " "})
	}
	return offers
}

// valuesOf asks once for a field's values, leaving out the filter that is being edited.
func (f *filterBar) valuesOf(field string) []logs.Group {
	values, asked := f.values[field]
	if !asked && !f.request.running() {
		f.values[field] = nil
		in := core.AggregateInput{Scope: f.scope.pinned(), GroupBy: field, Limit: maxGroups}
		in.Where, in.Query = nil, ""
		run(f.app, &f.request, core.Aggregate, in, func(result *core.AggregateResult) { f.values[field] = result.Groups })
	}
	return values
}
