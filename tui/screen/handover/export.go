package handover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/widget"
)

// export is something that can be saved or copied.
type export struct {
	title, name, extension string
	hasPins                bool
	// content runs off the model, on results that no longer change.
	content func() ([]byte, error)
}

// exports offers the evidence, with the pins, from any screen, and beside it the screen's own answer.
func exports(ui *screen.Context) []export {
	var all []export
	add := func(title string, from screen.Answer, pins []investigate.Pin) {
		if from.Result == nil {
			return
		}
		name, result := strings.ReplaceAll(from.Name, " ", "-"), withPins(from.Result, pins)
		all = append(all,
			export{title + " as Markdown", name, ".md", pins != nil, func() ([]byte, error) { return []byte(markdownReport(result, from.Command)), nil }},
			export{title + " as JSON", name, ".json", pins != nil, func() ([]byte, error) { return op.Encode(result) }},
		)
	}
	root := ui.Stack[0].Base()
	title := "the evidence"
	if root.Shown != root.Scope.Version {
		title += " of the earlier scope"
	}
	add(title, root.Answer, ui.Pins.Saved())
	if p := ui.Page(); p != root {
		add("this screen", p.Answer, nil)
	}
	return all
}

// withPins gives a package with these pins in place of those that it was opened with.
func withPins(result op.Result, pins []investigate.Pin) op.Result {
	evidence, ok := result.(*investigate.Package)
	if !ok {
		return result
	}
	pinned := *evidence
	pinned.Pins = pins
	return &pinned
}

// markdownReport ends with the command that gives the result, if there is one.
func markdownReport(result op.Result, command string) string {
	report := result.Document()
	if command != "" {
		report.Heading("To run this again")
		report.Code(command)
	}
	return report.Markdown()
}

func pickExport(ui *screen.Context) {
	var saves, copies []widget.Choice
	for _, e := range exports(ui) {
		note := "for searchops open, or an agent"
		if e.extension == ".md" {
			note = "a report for an incident channel"
		}
		saves = append(saves, widget.Choice{Label: "Save " + e.title, Note: note, Pick: func() { promptSave(ui, e) }})
		copies = append(copies, widget.Choice{Label: "Copy " + e.title, Pick: func() {
			screen.Attempt(ui, func(context.Context) ([]byte, error) { return e.content() }, func(text []byte) {
				ui.Pins.Exported = ui.Pins.Exported || e.hasPins
				ui.Copy(e.title, string(text))
			})
		}})
	}
	dialog.Pick(ui, "Export", append(saves, copies...))
}

func promptSave(ui *screen.Context, e export) {
	name := fmt.Sprintf("searchops-%s-%s%s", e.name, time.Now().UTC().Format("20060102-150405"), e.extension)
	p := dialog.NewPrompt(ui, "Save "+e.title, name, func(text string) { save(ui, e, dialog.ExpandHome(cmp.Or(strings.TrimSpace(text), name)), os.O_EXCL) })
	p.Complete = dialog.CompletePath
}

// save writes a file that only its owner can read, and asks before it replaces one.
func save(ui *screen.Context, e export, path string, mode int) {
	screen.Attempt(ui, func(context.Context) (exists bool, err error) {
		content, err := e.content()
		if err != nil {
			return false, err
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o600)
		if errors.Is(err, fs.ErrExist) {
			return true, nil
		}
		if err == nil {
			_, err = file.Write(content)
			err = errors.Join(err, file.Close())
		}
		if err != nil {
			return false, fault.New(fault.StorageFailed, "cannot save: %v", err).WithHint("Choose a folder that exists and can be written to.")
		}
		return false, nil
	}, func(exists bool) {
		if exists {
			dialog.Confirm(ui, doc.OneLine(filepath.Base(path))+" exists. Replace it?", "replace it", func() { save(ui, e, path, os.O_TRUNC) })
		} else {
			ui.Pins.Exported = ui.Pins.Exported || e.hasPins
			ui.Confirm("Saved " + path)
		}
	})
}
