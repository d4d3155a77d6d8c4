package tui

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

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/tui/widget"
)

// export is something that can be saved or copied.
type export struct {
	title, name, extension string
	hasPins                bool
	// content runs off the model, on results that no longer change.
	content func() ([]byte, error)
}

// exports offers the evidence from any screen, and beside it the screen's own answer.
func (a *app) exports() []export {
	var all []export
	add := func(title string, from answer, prologue string) {
		if from.result == nil {
			return
		}
		name := strings.ReplaceAll(from.name, " ", "-")
		all = append(all,
			export{title + " as Markdown", name, ".md", prologue != "", func() ([]byte, error) { return []byte(markdownReport(from, prologue)), nil }},
			export{title + " as JSON", name, ".json", false, func() ([]byte, error) { return core.Encode(from.result) }},
		)
	}
	root := a.stack[0].base()
	title := "the evidence"
	if root.shown != root.scope.version {
		title += " of the earlier scope"
	}
	add(title, root.answer, a.pins.markdown())
	if p := a.page(); p != root {
		add("this screen", p.answer, "")
	}
	return all
}

// markdownReport puts the pins right after the heading, where a reader in a channel sees them.
func markdownReport(from answer, pins string) string {
	text := from.result.Document().Markdown()
	if heading := strings.Index(text, "\n## "); pins != "" && heading >= 0 {
		text = text[:heading+1] + pins + text[heading:]
	} else if pins != "" {
		text += "\n" + pins
	}
	if from.command == "" {
		return text
	}
	var again doc.Doc
	again.Heading("To run this again")
	again.Code(from.command)
	return text + "\n" + again.Markdown()
}

func (a *app) pickExport() {
	var saves, copies []widget.Choice
	for _, e := range a.exports() {
		note := "the bytes of headless mode"
		if e.extension == ".md" {
			note = "a report for an incident channel"
		}
		saves = append(saves, widget.Choice{Label: "Save " + e.title, Note: note, Pick: func() { a.promptSave(e) }})
		copies = append(copies, widget.Choice{Label: "Copy " + e.title, Pick: func() {
			attempt(a, func(context.Context) ([]byte, error) { return e.content() }, func(text []byte) {
				a.pins.exported = a.pins.exported || e.hasPins
				a.copy(e.title, string(text))
			})
		}})
	}
	a.pick("Export", append(saves, copies...))
}

func (a *app) promptSave(e export) {
	name := fmt.Sprintf("searchops-%s-%s%s", e.name, time.Now().UTC().Format("20060102-150405"), e.extension)
	p := a.prompt("Save "+e.title, name, func(text string) { a.save(e, expandHome(cmp.Or(strings.TrimSpace(text), name)), os.O_EXCL) })
	p.complete = completePath
}

// save writes a file that only its owner can read, and asks before it replaces one.
func (a *app) save(e export, path string, mode int) {
	attempt(a, func(context.Context) (exists bool, err error) {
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
			a.askFirst(doc.OneLine(filepath.Base(path))+" exists. Replace it?", "replace it", func() { a.save(e, path, os.O_TRUNC) })
		} else {
			a.pins.exported = a.pins.exported || e.hasPins
			a.confirm("Saved " + path)
		}
	})
}
