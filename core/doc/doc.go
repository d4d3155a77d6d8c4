// Package doc lays a result out once and renders it as terminal text or as
// Markdown. Every string that it is given is treated as untrusted text.
package doc

import (
	"bytes"
	"encoding/json"

	"github.com/searchops-dev/searchops/core/doc/glyph"
	"github.com/searchops-dev/searchops/core/fault"
)

// Doc is a sequence of blocks. The zero value is empty.
type Doc struct{ blocks []block }

type block interface {
	rows(width int) []Row
	markdown() string
}

// Tone is an emphasis that a terminal shows in colour. It never carries meaning alone.
type Tone string

// The tones, as SGR parameters.
const (
	Plain  Tone = ""
	Strong Tone = "1"
	Faint  Tone = "2"
	Bad    Tone = "31"
	Good   Tone = "32"
	Alert  Tone = "33"
)

// Column describes one column of a table.
type Column struct {
	Name string
	// Right aligns numbers.
	Right bool
	// Tones colours cells by their whole text.
	Tones map[string]Tone
}

// Bar is one row of a bar chart; Note follows the count.
type Bar struct {
	Label string
	Count int64
	Note  string
}

type (
	heading struct {
		depth int
		words string
	}
	line struct {
		tone  Tone
		words string
	}
	facts [][2]string
	table struct {
		columns []Column
		cells   [][]string
	}
	code string
)

// Title starts the document.
func (d *Doc) Title(words string) { d.blocks = append(d.blocks, heading{1, words}) }

// Heading starts a section.
func (d *Doc) Heading(words string) { d.blocks = append(d.blocks, heading{2, words}) }

// Line adds one line of prose, unless it is empty.
func (d *Doc) Line(tone Tone, words string) {
	if words != "" {
		d.blocks = append(d.blocks, line{tone, words})
	}
}

// Facts adds pairs of a name and a value, leaving out those with no value.
func (d *Doc) Facts(pairs ...[2]string) {
	var kept facts
	for _, pair := range pairs {
		if pair[1] != "" {
			kept = append(kept, pair)
		}
	}
	if len(kept) > 0 {
		d.blocks = append(d.blocks, kept)
	}
}

// Table adds rows of one cell per column. Columns with only empty cells are
// left out, and so is a table with no rows.
func (d *Doc) Table(columns []Column, rows [][]string) {
	t := table{cells: make([][]string, len(rows))}
	for c, column := range columns {
		used := false
		for _, row := range rows {
			used = used || row[c] != ""
		}
		if !used {
			continue
		}
		t.columns = append(t.columns, column)
		for r, row := range rows {
			t.cells[r] = append(t.cells[r], OneLine(row[c]))
		}
	}
	if len(t.columns) > 0 {
		d.blocks = append(d.blocks, t)
	}
}

// Bars adds a bar chart whose labels are headed by name.
func (d *Doc) Bars(name, noteName string, bars []Bar) {
	var most int64
	for _, bar := range bars {
		most = max(most, bar.Count)
	}
	rows := make([][]string, len(bars))
	for i, bar := range bars {
		rows[i] = []string{bar.Label, Count(bar.Count), bar.Note, glyph.Bar(float64(bar.Count), float64(most), 30)}
	}
	d.Table([]Column{{Name: name}, {Name: "Events", Right: true}, {Name: noteName, Right: true}, {}}, rows)
}

// Code adds text that keeps its lines and is never cut, such as a command.
func (d *Doc) Code(text string) { d.blocks = append(d.blocks, code(text)) }

// JSON adds a JSON value, indented.
func (d *Doc) JSON(value json.RawMessage) {
	var indented bytes.Buffer
	if json.Indent(&indented, value, "", "  ") == nil {
		value = indented.Bytes()
	}
	d.Code(string(value))
}

// Warnings adds a section for the warnings, if there are any.
func (d *Doc) Warnings(warnings []fault.Warning) {
	if len(warnings) > 0 {
		d.Heading("Warnings")
	}
	for _, warning := range warnings {
		d.Line(Alert, warning.Message)
	}
}
