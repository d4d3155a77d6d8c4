package scoping

import (
	"cmp"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// filterBar edits the scope's conditions, and its words or DQL, as one line.
type filterBar struct {
	ui     *screen.Context
	scope  *screen.Scope
	syntax syntax
	// values holds the common values of the fields that were asked for.
	values  map[string][]logs.Group
	request screen.Request
}

// PromptFilter opens the filter bar.
func PromptFilter(ui *screen.Context) {
	bar := &filterBar{ui: ui, scope: ui.Owner().Scope, values: map[string][]logs.Group{}}
	p := dialog.NewPrompt(ui, "Filter", bar.text(), nil)
	// What the scope holds must be read back as what it is.
	ui.WithFields(func() {
		switch was := bar.read(bar.text()); {
		case bar.scope.DQL != "" && was.dql != bar.scope.DQL:
			bar.syntax = asDQL
		case bar.scope.DQL == "" && was.dql != "":
			bar.syntax = asWords
		}
	})
	p.Submit = func(text string) {
		bar.request.Stop()
		ui.WithFields(func() {
			if _, err := query.ParseDQL("DQL", bar.read(text).dql); err != nil {
				ui.Overlay = p // the line under the text says what is wrong
			} else if ui.Owner().Scope == bar.scope {
				ui.ChangeScope(func(s *query.Scope) { bar.apply(text, s) })
			}
		})
	}
	p.Input.Placeholder = `words  "a phrase"  -without  field=value  status:(502 or 503)`
	p.History, p.Explain, p.Complete = "filter", bar.explain, bar.complete
	p.More = []screen.Binding{{Keys: "ctrl+q", Help: "In the filter bar: read the text as DQL, or as words", Label: "DQL/words", Run: func() {
		if bar.syntax == asDQL || bar.read(p.Input.Value()).dql != "" {
			bar.syntax = asWords
		} else {
			bar.syntax = asDQL
		}
	}}}
}

// keptWords are those of a scope that has DQL too, which the bar does not show.
func (f *filterBar) keptWords() string {
	if f.scope.DQL == "" {
		return ""
	}
	return f.scope.Query
}

func (f *filterBar) apply(text string, s *query.Scope) {
	r := f.read(text)
	s.Where, s.Query, s.DQL = r.where, strings.TrimSpace(f.keptWords()+" "+r.words), r.dql
}

// explain says how the text will be read.
func (f *filterBar) explain(text string) line {
	r := f.read(text)
	var parts []line
	for _, condition := range r.where {
		parts = append(parts, line{show.Muted("where "), show.Styled(widget.Slot, condition)})
	}
	if words := strings.TrimSpace(f.keptWords() + " " + r.words); words != "" {
		parts = append(parts, line{show.Muted("text has "), show.Plain(show.Brief(words, 120))})
	}
	switch _, rest := f.leadingConditions(text); {
	case f.syntax == asDQL || r.dql != "":
		parts = append(parts, explainDQL(r.dql, widget.Error))
	case f.syntax == byItsLook && f.looksLikeDQL(rest):
		parts = append(parts, append(line{show.Muted("not yet ")}, explainDQL(rest, widget.Warning)...))
	case query.ReadsAsDQL(r.words):
		parts = append(parts, show.KeyHint("ctrl+q", "reads it as DQL"))
	}
	if parts == nil {
		return line{show.Muted("no filter")}
	}
	return show.Dotted(parts...)
}

// explainDQL repeats a query. If it cannot be read, it marks the character at fault and says why.
func explainDQL(dql string, ink widget.Style) line {
	_, err := query.ParseDQL("the query", dql)
	if err == nil {
		return line{show.Muted("DQL "), show.Styled(widget.Slot, show.Brief(dql, 120))}
	}
	failure, runes := op.Failure(err), []rune(dql+" ")
	problem, _, _ := strings.Cut(failure.Message, ", in ") // the line quotes the query itself
	_, problem, _ = strings.Cut(problem, ": ")
	at := widget.Clamp(failure.Position-1, 0, len(runes)-1)
	return line{show.Muted("DQL "), show.Plain(string(runes[max(at-20, 0):at])), show.Styled(ink|widget.Badge, string(runes[at])), show.Styled(ink, "  "+cmp.Or(problem, failure.Message))}
}

// complete offers field names for a bare word, and a field's values after its operator.
func (f *filterBar) complete(before string) []dialog.Completion {
	term := ""
	if all := terms(before); len(all) > 0 && !strings.HasSuffix(before, " ") {
		term = all[len(all)-1]
	}
	head := strings.TrimSuffix(before, term)
	var offers []dialog.Completion
	if field, typed, found := strings.Cut(strings.TrimLeft(term, "("), ":"); found && f.ui.Fields.Has(field) {
		for _, value := range f.matchingValues(field, typed) {
			quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value.Key) + `"`
			offers = append(offers, valueOffer(value, strings.TrimSuffix(before, typed)+quoted))
		}
		return offers
	}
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
	for _, value := range f.matchingValues(condition.Field, condition.Value) {
		condition.Value = value.Key
		offers = append(offers, valueOffer(value, head+asTerm(condition)))
	}
	return offers
}

func valueOffer(value logs.Group, text string) dialog.Completion {
	return dialog.Completion{Label: value.Key, Note: doc.Counted(value.Count, "event"), Replacement: text + " "}
}

func (f *filterBar) matchingValues(field, typed string) []logs.Group {
	return widget.Matching(f.valuesOf(field), strings.TrimPrefix(typed, `"`), func(g logs.Group) string { return g.Key })
}

// valuesOf asks once for a field's values, leaving out the filter that is being edited.
func (f *filterBar) valuesOf(field string) []logs.Group {
	values, asked := f.values[field]
	if !asked && !f.request.Running() {
		f.values[field] = nil
		in := core.AggregateInput{Scope: f.scope.Pinned(), GroupBy: query.JoinNames(field), Limit: screen.MaxGroups}
		in.Where, in.Query, in.DQL = nil, "", ""
		screen.Run(f.ui, &f.request, core.Aggregate, in, func(result *core.AggregateResult) { f.values[field] = result.Groups })
	}
	return values
}
