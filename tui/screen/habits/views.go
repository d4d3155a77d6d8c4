package habits

import (
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/prefs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/widget"
)

// Views asks for the saved views, and hands them over as choices that open them.
func Views(ui *screen.Context, r *screen.Request, done func(views []prefs.View, choices []widget.Choice)) {
	screen.Run(ui, r, core.ViewsList, struct{}{}, func(result *core.ViewsResult) {
		var choices []widget.Choice
		for _, view := range result.Views {
			choices = append(choices, widget.Choice{Label: "View: " + doc.OneLine(view.Name), Note: describe(view), Pick: func() { openView(ui, view.Name) }})
		}
		done(result.Views, choices)
	})
}

func openView(ui *screen.Context, name string) {
	input := core.InvestigateInput{Scope: query.Scope{View: name}}
	if err := ui.Session.OpenView(&input); err != nil {
		ui.Complain(err)
		return
	}
	ui.Investigate(input)
}

func describe(view prefs.View) string {
	s := view.Scope
	parts := slices.Concat([]string{s.Source, view.URL}, view.Paths, []string{s.Index, s.Level}, screen.Filters(s), []string{strings.Trim(s.From+".."+s.To, ".")})
	return doc.OneLine(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "  "))
}

func pickView(ui *screen.Context) {
	p := dialog.Pick(ui, "Views", nil)
	Views(ui, &p.Request, func(views []prefs.View, choices []widget.Choice) {
		if ui.LacksSource() == "" {
			choices = append(choices, widget.Choice{Label: "Save this scope…", Pick: func() { promptView(ui) }})
		}
		for _, view := range views {
			choices = append(choices, widget.Choice{Label: "Remove " + doc.OneLine(view.Name), Pick: func() { removeView(ui, view.Name) }})
		}
		p.SetChoices(choices)
	})
}

// promptView saves the times as they were typed, so that "the last hour" stays that.
func promptView(ui *screen.Context) {
	input := core.ViewInput{Scope: ui.Owner().Scope.Scope, BaselineChoice: ui.Owner().Scope.BaselineChoice}
	input.Pattern = ui.Owner().Events().Pattern
	save := func() {
		screen.Do(ui, core.ViewsAdd, input, func(*core.ViewsResult) {
			ui.Confirm("Saved. F, the palette and --view open it.")
		})
	}
	dialog.NewPrompt(ui, "Save this scope as the view", "", func(name string) {
		if input.Name = strings.TrimSpace(name); input.Name == "" {
			return
		}
		screen.Do(ui, core.ViewsList, struct{}{}, func(result *core.ViewsResult) {
			input.Replace = slices.ContainsFunc(result.Views, func(v prefs.View) bool { return v.Name == input.Name })
			if input.Replace {
				dialog.Confirm(ui, doc.OneLine(input.Name)+" exists. Replace it?", "replace it", save)
			} else {
				save()
			}
		})
	}).Input.Placeholder = "checkout-errors"
}

func removeView(ui *screen.Context, name string) {
	dialog.Confirm(ui, "Remove the view "+doc.OneLine(name)+"?", "remove it", func() {
		screen.Do(ui, core.ViewsRemove, core.ViewName{Name: name}, func(result *core.ViewsResult) { ui.Confirm(result.Done) })
	})
}
