// Package web holds the screens of web search and of its keys.
package web

import (
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/websearch"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// Bindings are none unless the configuration allows anything to leave the machine.
func Bindings(ui *screen.Context) []screen.Binding {
	if !ui.Session.Config().Web.Enabled {
		return nil
	}
	return []screen.Binding{
		{Keys: "w", Help: "Web search, proposed from the pattern without its values", Run: func() {
			promptSearch(ui, websearch.Propose(ui.Top().Selected().Pattern))
		}},
		{Keys: "ctrl+k", Help: "Web search keys", Run: func() { ui.Visit(newKeys(ui)) }},
	}
}

// promptSearch sends nothing until the user has seen the query and pressed Enter.
func promptSearch(ui *screen.Context, query string) {
	p := dialog.NewPrompt(ui, "Search the web", query, func(text string) {
		if text = strings.TrimSpace(text); text != "" {
			ui.Visit(newSearch(ui, text))
		}
	})
	p.History = "web"
	p.Explain = func(string) line {
		return line{widget.Warning.Of("Enter sends this text off this machine. "), show.Muted("Take out anything private first.")}
	}
}

// search shows the pages that a search found.
type search struct {
	screen.Page
	query       string
	result      *websearch.Result
	pages, text widget.Pane
}

func newSearch(ui *screen.Context, query string) *search {
	w := &search{query: query, result: &websearch.Result{}}
	w.pages.Title, w.text.Title, w.text.Prose = "Pages", "Excerpt", true
	w.text.Note = line{widget.Warning.Of("untrusted text from the web")}
	w.Page = ui.NewPage("Web search", ui.Owner().Scope.Place(), &w.pages, &w.text)
	return w
}

func (w *search) Load() {
	hadAnswer, before := w.Shown != 0, w.Answer
	screen.Fetch(&w.Page, websearch.SearchOp, websearch.SearchInput{Query: w.query}, func(result *websearch.Result) {
		if !result.OK {
			w.Request.Failure = &fault.Error{Code: result.Error.Code, Message: result.Error.Message, Hint: result.Suggestion}
			w.Shown, w.Answer = widget.When(hadAnswer, w.Asked), before
			return
		}
		w.result = result
		w.Answer.Totals, w.Answer.Warnings = []string{doc.Counted(int64(len(result.Sources)), "page")}, result.Warnings
		if result.KeylessFallbackUsed {
			w.Answer.Totals[0] += ", without a key"
		}
	})
}

func (w *search) Layout(body widget.Rect) {
	pages := w.result.Sources
	columns := widget.Columns{{Width: widget.Widest(pages, body.W*3/5, func(s websearch.Source) string { return s.Title })}, {Width: widget.Rest}}
	w.pages.Count, w.pages.Blank, w.pages.Note = len(pages), w.Blank("No page was found"), line{show.Muted(show.Brief(w.query, body.W*2/3))}
	w.pages.Row = func(i int) line { return columns.Row(line{show.Plain(pages[i].Title)}, line{show.Muted(pages[i].URL)}) }

	var lines []line
	if s, ok := widget.Chosen(&w.pages, pages); ok {
		lines = append([]line{{show.Strong(s.Title)}, show.Dotted(line{show.Styled(widget.Accent, s.URL)}, line{show.Muted(s.Published)}), nil}, show.Lines(s.Snippet, widget.Text)...)
	}
	if answer := w.result.Answer; answer != nil && *answer != "" {
		lines = append(lines, nil, line{(widget.Muted | widget.Bold).Of("The service's summary, written by a language model")})
		lines = append(lines, show.Lines(*answer, widget.Muted)...)
	}
	w.text.SetLines(show.Wrapped(lines, min(body.W-widget.Padding, 120), 0))
	if len(lines) == 0 {
		w.Focus = 0
		w.pages.Place(body.CutTop(body.H))
	} else {
		w.pages.Place(body.CutTop(widget.Clamp(len(pages)+2, 3, body.H/2)))
	}
	w.text.Place(body)
}

func (w *search) Selected() screen.Subject {
	s, _ := widget.Chosen(&w.pages, w.result.Sources)
	return screen.Subject{Kind: "link", Text: s.URL, Note: s.Title}
}

func (w *search) Bindings() []screen.Binding {
	return []screen.Binding{{Keys: "w enter", Help: "Edit the query", Label: "edit", Run: func() { promptSearch(w.UI, w.query) }}}
}
