package sources

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// rawQuery shows the hits and the aggregations of a raw query, within the scope.
type rawQuery struct {
	screen.Page
	text   string
	result *core.QueryResult

	hits, stored widget.Pane
	laidOut      widget.Cached[storedKey, []line]
}

type storedKey struct {
	result     *core.QueryResult
	row, cells int
}

func newQuery(ui *screen.Context, text string) *rawQuery {
	q := &rawQuery{text: text, result: &core.QueryResult{}}
	q.hits.Title, q.stored.Prose = "Hits", true
	q.Page = ui.NewPage("Raw query", ui.Owner().Scope, &q.hits, &q.stored)
	q.Scoped, q.Pattern = true, ui.Owner().Pattern
	return q
}

// PromptQuery asks for a raw query, and opens its hits.
func PromptQuery(ui *screen.Context) { editQuery(ui, "") }

func editQuery(ui *screen.Context, text string) {
	p := dialog.NewPrompt(ui, "Raw query", text, func(text string) { ui.Visit(newQuery(ui, cmp.Or(strings.TrimSpace(text), `{"match_all":{}}`))) })
	p.Input.Placeholder, p.History = `{"range":{"http.response.status_code":{"gte":500}}}`, "query"
	p.Explain = func(text string) line {
		if strings.TrimSpace(text) != "" && !json.Valid([]byte(text)) {
			return line{widget.Warning.Of("not yet whole JSON")}
		}
		return line{show.Muted("a query clause, or a body with query, aggs and size; it runs within the scope")}
	}
}

func (q *rawQuery) Load() {
	screen.Fetch(&q.Page, core.Query, core.QueryInput{Scope: q.Events(), DSL: json.RawMessage(q.text)}, func(result *core.QueryResult) {
		q.result = result
		total := doc.Counted(result.Total, "hit")
		if result.TotalIsLowerBound {
			total += " or more"
		}
		q.Read(result.Reading, total)
	})
}

// row gives the aggregations, if there are any, and then each hit.
func (q *rawQuery) row(i int) (name string, stored json.RawMessage) {
	if len(q.result.Aggregations) > 0 {
		if i == 0 {
			return "aggregations", q.result.Aggregations
		}
		i--
	}
	return q.result.Hits[i].ID, q.result.Hits[i].Source
}

func (q *rawQuery) Layout(body widget.Rect) {
	q.hits.Count = len(q.result.Hits) + widget.When(len(q.result.Aggregations) > 0, 1)
	q.hits.Blank, q.hits.Note = q.Blank("No document matches"), line{show.Muted(show.Brief(redact.Text(q.text), body.W*2/3))}
	columns := widget.Columns{{Width: 20}, {Width: widget.Rest}}
	q.hits.Row = func(i int) line {
		name, stored := q.row(i)
		return columns.Row(line{show.Styled(widget.Accent, name)}, line{show.Plain(show.RowText(string(stored)))})
	}
	if q.hits.Count == 0 {
		q.Focus = 0
		q.hits.Place(body)
		q.stored.Place(widget.Rect{})
		return
	}
	q.hits.Place(body.CutTop(min(q.hits.Count+2, body.H*2/5)))
	name, stored := q.row(q.hits.Cursor)
	q.stored.Title = doc.OneLine(name)
	q.stored.SetLines(q.laidOut.Get(storedKey{q.result, q.hits.Cursor, body.W}, func() []line {
		q.stored.Rewind()
		return jsonLines(stored, body.W-widget.Padding)
	}))
	q.stored.Place(body)
}

// jsonLines indents a document, and sets its keys apart.
func jsonLines(value json.RawMessage, cells int) []line {
	var indented bytes.Buffer
	_ = json.Indent(&indented, value, "", "  ") // an operation's result is valid JSON
	lines := show.Lines(indented.String(), widget.Text)
	for i, l := range lines {
		if key, rest, found := strings.Cut(l[0].Text, `": `); found && strings.Count(key, `"`) == 1 {
			lines[i] = line{widget.Muted.Of(key + `": `), widget.Text.Of(rest)}
		}
	}
	return show.Wrapped(lines, cells, 8)
}

func (q *rawQuery) Selected() screen.Subject {
	if q.hits.Count == 0 {
		return screen.Subject{}
	}
	name, stored := q.row(q.hits.Cursor)
	return screen.Subject{Kind: "document", Text: string(stored), Note: name}
}

func (q *rawQuery) Bindings() []screen.Binding {
	return []screen.Binding{{Keys: "enter Q", Help: "Edit the query", Label: "edit", Run: func() { editQuery(q.UI, q.text) }}}
}
