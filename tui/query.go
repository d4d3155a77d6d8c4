package tui

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/tui/widget"
)

// query shows the hits and the aggregations of a raw query, within the scope.
type query struct {
	page
	text   string
	result *core.QueryResult

	hits, stored widget.Pane
	laidOut      cached[storedKey, []line]
}

type storedKey struct {
	result     *core.QueryResult
	row, cells int
}

func (a *app) newQuery(text string) *query {
	q := &query{text: text, result: &core.QueryResult{}}
	q.hits.Title, q.stored.Prose = "Hits", true
	q.page = a.newPage("Raw query", a.owner().scope, &q.hits, &q.stored)
	q.scoped, q.pattern = true, a.owner().pattern
	return q
}

func (a *app) promptQuery() { a.editQuery("") }

func (a *app) editQuery(text string) {
	p := a.prompt("Raw query", text, func(text string) { a.visit(a.newQuery(cmp.Or(strings.TrimSpace(text), `{"match_all":{}}`))) })
	p.input.Placeholder, p.history = `{"range":{"http.response.status_code":{"gte":500}}}`, "query"
	p.explain = func(text string) line {
		if strings.TrimSpace(text) != "" && !json.Valid([]byte(text)) {
			return line{widget.Warning.Of("not yet whole JSON")}
		}
		return line{muted("a query clause, or a body with query, aggs and size; it runs within the scope")}
	}
}

func (q *query) load() {
	fetch(&q.page, core.Query, core.QueryInput{Scope: q.events(), DSL: json.RawMessage(q.text)}, func(result *core.QueryResult) {
		q.result = result
		total := doc.Counted(result.Total, "hit")
		if result.TotalIsLowerBound {
			total += " or more"
		}
		q.read(result.Reading, total)
	})
}

// row gives the aggregations, if there are any, and then each hit.
func (q *query) row(i int) (name string, stored json.RawMessage) {
	if len(q.result.Aggregations) > 0 {
		if i == 0 {
			return "aggregations", q.result.Aggregations
		}
		i--
	}
	return q.result.Hits[i].ID, q.result.Hits[i].Source
}

func (q *query) layout(body widget.Rect) {
	q.hits.Count = len(q.result.Hits) + when(len(q.result.Aggregations) > 0, 1)
	q.hits.Blank, q.hits.Note = q.blank("No document matches"), line{muted(brief(redact.Text(q.text), body.W*2/3))}
	columns := widget.Columns{{Width: 20}, {Width: widget.Rest}}
	q.hits.Row = func(i int) line {
		name, stored := q.row(i)
		return columns.Row(line{styled(widget.Accent, name)}, line{plain(rowText(string(stored)))})
	}
	if q.hits.Count == 0 {
		q.focus = 0
		q.hits.Place(body)
		q.stored.Place(widget.Rect{})
		return
	}
	q.hits.Place(body.CutTop(min(q.hits.Count+2, body.H*2/5)))
	name, stored := q.row(q.hits.Cursor)
	q.stored.Title = doc.OneLine(name)
	q.stored.SetLines(q.laidOut.get(storedKey{q.result, q.hits.Cursor, body.W}, func() []line {
		q.stored.Rewind()
		return jsonLines(stored, body.W-widget.Padding)
	}))
	q.stored.Place(body)
}

// jsonLines indents a document, and sets its keys apart.
func jsonLines(value json.RawMessage, cells int) []line {
	var indented bytes.Buffer
	_ = json.Indent(&indented, value, "", "  ") // an operation's result is valid JSON
	lines := textLines(indented.String(), widget.Text)
	for i, l := range lines {
		if key, rest, found := strings.Cut(l[0].Text, `": `); found && strings.Count(key, `"`) == 1 {
			lines[i] = line{widget.Muted.Of(key + `": `), widget.Text.Of(rest)}
		}
	}
	return wrapped(lines, cells, 8)
}

func (q *query) selected() subject {
	if q.hits.Count == 0 {
		return subject{}
	}
	name, stored := q.row(q.hits.Cursor)
	return subject{kind: "document", text: string(stored), note: name}
}

func (q *query) bindings() []binding {
	return []binding{{keys: "enter Q", help: "Edit the query", label: "edit", run: func() { q.app.editQuery(q.text) }}}
}
