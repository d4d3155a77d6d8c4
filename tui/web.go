package tui

import (
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/websearch"
	"github.com/searchops-dev/searchops/tui/widget"
)

// webBindings are none unless the configuration allows anything to leave the machine.
func (a *app) webBindings() []binding {
	if !a.session.Config().Web.Enabled {
		return nil
	}
	return []binding{
		{keys: "w", help: "Web search, proposed from the pattern without its values", run: func() {
			a.promptWeb(websearch.Propose(a.top().selected().pattern))
		}},
		{keys: "ctrl+k", help: "Web search keys", run: func() { a.visit(a.newWebKeys()) }},
	}
}

// promptWeb sends nothing until the user has seen the query and pressed Enter.
func (a *app) promptWeb(query string) {
	p := a.prompt("Search the web", query, func(text string) {
		if text = strings.TrimSpace(text); text != "" {
			a.visit(a.newWeb(text))
		}
	})
	p.history = "web"
	p.explain = func(string) line {
		return line{widget.Warning.Of("Enter sends this text off this machine. "), muted("Take out anything private first.")}
	}
}

// web shows the pages that a search found.
type web struct {
	page
	query       string
	result      *websearch.Result
	pages, text widget.Pane
}

func (a *app) newWeb(query string) *web {
	w := &web{query: query, result: &websearch.Result{}}
	w.pages.Title, w.text.Title, w.text.Prose = "Pages", "Excerpt", true
	w.text.Note = line{widget.Warning.Of("untrusted text from the web")}
	w.page = a.newPage("Web search", a.owner().scope.place(), &w.pages, &w.text)
	return w
}

func (w *web) load() {
	hadAnswer, before := w.shown != 0, w.answer
	fetch(&w.page, core.WebSearch, core.WebSearchInput{Query: w.query}, func(result *websearch.Result) {
		if !result.OK {
			w.request.failure = &fault.Error{Code: result.Error.Code, Message: result.Error.Message, Hint: result.Suggestion}
			w.shown, w.answer = when(hadAnswer, w.asked), before
			return
		}
		w.result = result
		w.answer.totals, w.answer.warnings = []string{doc.Counted(int64(len(result.Sources)), "page")}, result.Warnings
		if result.KeylessFallbackUsed {
			w.answer.totals[0] += ", without a key"
		}
	})
}

func (w *web) layout(body widget.Rect) {
	pages := w.result.Sources
	columns := widget.Columns{{Width: widget.Widest(pages, body.W*3/5, func(s websearch.Source) string { return s.Title })}, {Width: widget.Rest}}
	w.pages.Count, w.pages.Blank, w.pages.Note = len(pages), w.blank("No page was found"), line{muted(brief(w.query, body.W*2/3))}
	w.pages.Row = func(i int) line { return columns.Row(line{plain(pages[i].Title)}, line{muted(pages[i].URL)}) }

	var lines []line
	if s, ok := chosen(&w.pages, pages); ok {
		lines = append([]line{{strong(s.Title)}, dotted(line{styled(widget.Accent, s.URL)}, line{muted(s.Published)}), nil}, textLines(s.Snippet, widget.Text)...)
	}
	if answer := w.result.Answer; answer != nil && *answer != "" {
		lines = append(lines, nil, line{(widget.Muted | widget.Bold).Of("The service's summary, written by a language model")})
		lines = append(lines, textLines(*answer, widget.Muted)...)
	}
	w.text.SetLines(wrapped(lines, min(body.W-widget.Padding, 120), 0))
	if len(lines) == 0 {
		w.focus = 0
		w.pages.Place(body.CutTop(body.H))
	} else {
		w.pages.Place(body.CutTop(widget.Clamp(len(pages)+2, 3, body.H/2)))
	}
	w.text.Place(body)
}

func (w *web) selected() subject {
	s, _ := chosen(&w.pages, w.result.Sources)
	return subject{kind: "link", text: s.URL, note: s.Title}
}

func (w *web) bindings() []binding {
	return []binding{{keys: "w enter", help: "Edit the query", label: "edit", run: func() { w.app.promptWeb(w.query) }}}
}
