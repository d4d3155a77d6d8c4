package sources

import (
	"cmp"
	"fmt"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/scoping"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// indices lists a cluster's indices, or a source's files.
type indices struct {
	screen.Page
	result   *core.IndicesResult
	list     widget.Pane
	wildcard string
}

// NewIndices returns the list of the source's indices or files.
func NewIndices(ui *screen.Context) screen.Screen {
	v := &indices{result: &core.IndicesResult{}}
	v.Page = ui.NewPage("Indices", ui.Owner().Scope.Place(), &v.list)
	if !v.Scope.NeedsIndex {
		v.Crumb = "Files"
	}
	v.list.Title = v.Crumb
	return v
}

func (v *indices) Load() {
	screen.Fetch(&v.Page, core.Indices, core.IndicesInput{Source: v.Scope.Source, Pattern: v.wildcard, Limit: screen.MaxIndices}, func(result *core.IndicesResult) {
		v.result, v.Answer.Totals = result, []string{doc.Counted(int64(result.Total), "name")}
	})
}

func (v *indices) Layout(body widget.Rect) {
	all, cluster := v.result.Indices, v.Scope.NeedsIndex
	columns := widget.Columns{
		{Title: "Name"},
		{Title: "Kind", Width: max(4, widget.Widest(all, 11, func(i logs.Index) string { return i.Kind }))},
		{Title: "Health", Width: widget.When(cluster, 6)},
		{Title: "Documents", Width: widget.When(cluster, 13), Right: true},
		{Title: "Size", Width: 7, Right: true},
		{Title: "Shards", Width: widget.When(cluster && body.W >= 100, 6), Right: true},
	}
	columns[0].Width = max(4, widget.Widest(all, body.W-widget.Padding-columns.Fixed()-2, func(i logs.Index) string { return i.Name }))
	v.list.Header, v.list.Count, v.list.Blank = columns.Header(), len(all), v.Blank("No name matches")
	v.list.Note = line{show.Styled(widget.Slot, v.wildcard)}
	if v.result.Truncated {
		v.list.Note = line{widget.Warning.Of(fmt.Sprintf("the first %d: / finds the others", len(all)))}
	}
	v.list.Row = func(i int) line {
		index, documents, size, shards := all[i], "", "", ""
		if index.Documents != nil {
			documents = doc.Count(*index.Documents)
		}
		if index.Bytes != nil {
			size = doc.Bytes(*index.Bytes)
		}
		if index.Primaries > 0 {
			shards = fmt.Sprintf("%d×%d", index.Primaries, 1+index.Replicas)
		}
		health := map[string]widget.Style{"green": widget.Success, "yellow": widget.Warning, "red": widget.Error}[index.Health]
		return columns.Row(line{show.Plain(index.Name)}, line{show.Muted(index.Kind)}, line{show.Styled(health, cmp.Or(index.Health, index.Status))},
			line{show.Plain(documents)}, line{show.Plain(size)}, line{show.Muted(shards)})
	}
	v.list.Place(body)
}

func (v *indices) Selected() screen.Subject {
	index, _ := widget.Chosen(&v.list, v.result.Indices)
	return screen.Subject{Kind: "index", Text: index.Name}
}

func (v *indices) Bindings() []screen.Binding {
	name := v.Selected().Text
	return []screen.Binding{
		{Keys: "enter", Help: "Investigate this index", Label: "investigate", Run: func() { scoping.UseIndex(v.UI, name) },
			Lacks: func() string { return cmp.Or(v.UI.LacksCluster(), screen.Unless(name != "", "Nothing is selected.")) }},
		{Keys: "/", Help: "Find names by a wildcard pattern", Label: "find", Run: func() {
			dialog.NewPrompt(v.UI, "Names that match", v.wildcard, func(text string) { v.wildcard = text; v.Load() }).Input.Placeholder = "logs-*"
		}},
	}
}
