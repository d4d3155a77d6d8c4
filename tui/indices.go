package tui

import (
	"cmp"
	"fmt"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/widget"
)

// indices lists a cluster's indices, or a source's files.
type indices struct {
	page
	result   *core.IndicesResult
	list     widget.Pane
	wildcard string
}

func (a *app) newIndices() screen {
	v := &indices{result: &core.IndicesResult{}}
	v.page = a.newPage("Indices", a.owner().scope.place(), &v.list)
	if !v.scope.cluster {
		v.crumb = "Files"
	}
	v.list.Title = v.crumb
	return v
}

func (v *indices) load() {
	fetch(&v.page, core.Indices, core.IndicesInput{Source: v.scope.Source, Pattern: v.wildcard, Limit: maxIndices}, func(result *core.IndicesResult) {
		v.result, v.answer.totals = result, []string{doc.Counted(int64(result.Total), "name")}
	})
}

func (v *indices) layout(body widget.Rect) {
	all, cluster := v.result.Indices, v.scope.cluster
	columns := widget.Columns{
		{Title: "Name"},
		{Title: "Kind", Width: max(4, widget.Widest(all, 11, func(i logs.Index) string { return i.Kind }))},
		{Title: "Health", Width: when(cluster, 6)},
		{Title: "Documents", Width: when(cluster, 13), Right: true},
		{Title: "Size", Width: 7, Right: true},
		{Title: "Shards", Width: when(cluster && body.W >= 100, 6), Right: true},
	}
	columns[0].Width = max(4, widget.Widest(all, body.W-widget.Padding-columns.Fixed()-2, func(i logs.Index) string { return i.Name }))
	v.list.Header, v.list.Count, v.list.Blank = columns.Header(), len(all), v.blank("No name matches")
	v.list.Note = line{styled(widget.Slot, v.wildcard)}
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
		return columns.Row(line{plain(index.Name)}, line{muted(index.Kind)}, line{styled(health, cmp.Or(index.Health, index.Status))},
			line{plain(documents)}, line{plain(size)}, line{muted(shards)})
	}
	v.list.Place(body)
}

func (v *indices) selected() subject {
	index, _ := chosen(&v.list, v.result.Indices)
	return subject{kind: "index", text: index.Name}
}

func (v *indices) bindings() []binding {
	name := v.selected().text
	return []binding{
		{keys: "enter", help: "Investigate this index", label: "investigate", run: func() { v.app.useIndex(name) },
			lacks: func() string { return cmp.Or(v.app.lacksCluster(), unless(name != "", "Nothing is selected.")) }},
		{keys: "/", help: "Find names by a wildcard pattern", label: "find", run: func() {
			v.app.prompt("Names that match", v.wildcard, func(text string) { v.wildcard = text; v.load() }).input.Placeholder = "logs-*"
		}},
	}
}
